import type { ComponentChildren, VNode } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { go } from "../lib/location.ts";

interface Tab {
  href: string;
  text: string;
  isCurrent: boolean;
  note?: ComponentChildren;
}

/** With `replaces`, changing the tab adds no step to the browser's history. */
export function Tabs({ label, tabs, replaces }: { label: string; tabs: Tab[]; replaces?: boolean }): VNode {
  const replace = (event: Event, href: string): void => {
    event.preventDefault();
    go(href, { replace: true });
  };
  const bar = useRef<HTMLElement>(null);
  const current = tabs.findIndex(({ isCurrent }) => isCurrent);
  // On a phone the bar scrolls sideways. The observer also reports the size that the bar has at first.
  useEffect(() => {
    const { current: tabBar } = bar;
    const tab = tabBar?.children[current];
    if (!tabBar || !tab) return;
    const observer = new ResizeObserver(() => reveal(tab, tabBar));
    for (const each of [tabBar, tab]) observer.observe(each);
    return () => observer.disconnect();
  }, [current]);
  return (
    <nav ref={bar} class="tabs" aria-label={label}>
      {tabs.map(({ href, text, isCurrent, note }) => (
        <a
          key={href}
          href={href}
          aria-current={isCurrent ? "page" : undefined}
          onClick={(event) => replaces && replace(event, href)}
        >
          {text}
          {note}
        </a>
      ))}
    </nav>
  );
}

/** Not by scrollIntoView, which would move the page too. */
function reveal(tab: Element, bar: Element): void {
  const [inner, outer] = [tab.getBoundingClientRect(), bar.getBoundingClientRect()];
  bar.scrollBy(Math.min(inner.left - outer.left, Math.max(0, inner.right - outer.right)), 0);
}
