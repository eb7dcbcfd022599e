import type { VNode } from "preact";

const PATHS = {
  tasks: "M4 5h16v5H4zM4 14h16v5H4zM7.5 7.5h.01M7.5 16.5h.01",
  code: "M8 7l-5 5 5 5M16 7l5 5-5 5M13.5 5l-3 14",
  review: "M4 13l3-8h10l3 8v6H4zM4 13h5l1 2.5h4l1-2.5h5",
  search: "M10.5 4a6.5 6.5 0 100 13 6.5 6.5 0 000-13zM15.5 15.5L20 20",
  settings: "M4 7h9M17 7h3M4 17h3M11 17h9M15 5a2 2 0 100 4 2 2 0 000-4zM9 15a2 2 0 100 4 2 2 0 000-4z",
  compass: "M12 3.5a8.5 8.5 0 100 17 8.5 8.5 0 000-17zM15.5 8.5l-2 5-5 2 2-5z",
  user: "M12 4a4 4 0 100 8 4 4 0 000-8zM5 20c.5-3.5 3-5 7-5s6.5 1.5 7 5",
  play: "M7 5l12 7-12 7z",
  stop: "M6.5 6.5h11v11h-11z",
  pause: "M8.5 6v12M15.5 6v12",
  retry: "M19.5 12a7.5 7.5 0 11-2.4-5.5L19.5 9M19.5 4v5h-5",
  plus: "M12 5v14M5 12h14",
  close: "M6 6l12 12M18 6L6 18",
  check: "M5 12.5l4.5 4.5L19 7.5",
  warning: "M12 4l9 16H3zM12 10v4.5M12 17.3h.01",
  download: "M12 4v11M7.5 11l4.5 4.5 4.5-4.5M5 20h14",
  upload: "M12 16V5M7.5 9L12 4.5 16.5 9M5 20h14",
  trash: "M5 7h14M10 7V4.5h4V7M7 7l1 13h8l1-13",
  link: "M10 14l4-4M9 10l-3 3a3.5 3.5 0 005 5l3-3M15 14l3-3a3.5 3.5 0 00-5-5l-3 3",
  feed: "M5 5a14 14 0 0114 14M5 11a8 8 0 018 8M6 18h.01",
  copy: "M9 9h11v11H9zM5 15H4V4h11v1",
  filter: "M4 5h16l-6 7.5V19l-4-2v-4.5z",
  columns: "M4 5h16v14H4zM9.3 5v14M14.7 5v14",
  up: "M12 19V5M6.5 10.5L12 5l5.5 5.5",
  down: "M12 5v14M6.5 13.5L12 19l5.5-5.5",
  left: "M14.5 6l-6 6 6 6",
  right: "M9.5 6l6 6-6 6",
  sun: "M12 8a4 4 0 100 8 4 4 0 000-8zM12 3v1.5M12 19.5V21M3 12h1.5M19.5 12H21M5.6 5.6l1.1 1.1M17.3 17.3l1.1 1.1M5.6 18.4l1.1-1.1M17.3 6.7l1.1-1.1",
  moon: "M19.5 14.5A8 8 0 019.5 4.5a8 8 0 1010 10z",
  screen: "M4 5h16v11H4zM9 20h6M12 16v4",
  leave: "M10 5H5v14h5M15 8l4 4-4 4M19 12H9",
  file: "M6 3.5h8l4 4v13H6zM13.5 3.5V8H18",
  pointer: "M6 4l13 7-6 1.5L10.5 19z",
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }): VNode {
  return (
    <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
