import type { ComponentChildren, VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { formatRelative, formatTime } from "../lib/text.ts";

interface PageProps {
  title: string;
  /** Stands beside the title. */
  note?: ComponentChildren;
  /** A link to the screen above. */
  above?: ComponentChildren;
  actions?: ComponentChildren;
  /** Takes the whole window, for screens with panes side by side. */
  full?: boolean;
  children: ComponentChildren;
}

export function Page({ title, note, above, actions, full, children }: PageProps): VNode {
  useEffect(() => void (document.title = `${title} · Sluicebox`), [title]);
  return (
    <div class={full ? "page full" : "page"}>
      <header>
        {above && <div class="above">{above}</div>}
        <h1>{title}</h1>
        {note}
        <div class="row end grow">{actions}</div>
      </header>
      {children}
    </div>
  );
}

export function Card(props: {
  title?: string;
  hint?: string;
  actions?: ComponentChildren;
  children: ComponentChildren;
}): VNode {
  return (
    <section class="card">
      {props.title && (
        <header>
          <div class="grow">
            <h2>{props.title}</h2>
            {props.hint && <p class="muted">{props.hint}</p>}
          </div>
          {props.actions}
        </header>
      )}
      {props.children}
    </section>
  );
}

const CLOCK_TICK_MS = 5000;

/** "3 minutes ago", kept true, with the exact time on hover. */
export function When({ time }: { time: string | null | undefined }): VNode {
  const [, setTick] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setTick(Date.now()), CLOCK_TICK_MS);
    return () => clearInterval(timer);
  }, []);
  if (!time) return <span class="muted">–</span>;
  return (
    <time dateTime={time} title={formatTime(time)}>
      {formatRelative(time, Date.now())}
    </time>
  );
}

/** A scraped address. Only a web address becomes a link, and the site is not told where it was followed from. */
export function OutsideLink({ url, children }: { url: string; children?: ComponentChildren }): VNode {
  if (!/^https?:\/\//i.test(url)) return <span class="address">{children ?? url}</span>;
  return (
    <a class="address" href={url} target="_blank" rel="noopener noreferrer">
      {children ?? url}
    </a>
  );
}

export function Figures({ figures }: { figures: [name: string, value: ComponentChildren][] }): VNode {
  return (
    <dl class="figures">
      {figures.map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

/** A message in which pieces of a rule or a page stand between backticks. */
export function Quoting({ text }: { text: string }): VNode {
  return <>{text.split("`").map((piece, index) => (index % 2 === 1 ? <code>{piece}</code> : piece))}</>;
}
