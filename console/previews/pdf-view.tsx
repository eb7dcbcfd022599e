import type { PDFDocumentProxy } from "pdfjs-dist";
import type { VNode } from "preact";
import { useRef, useState } from "preact/hooks";
import { useResource } from "../lib/resource.ts";
import { t } from "../lib/text.ts";
import { Pager } from "../ui/pager.tsx";
import { Loaded } from "../ui/states.tsx";

/** Drawn by pdf.js, since a phone has no viewer of its own, and a PDF's scripts and links are best left alone. */
export function PdfView({ source, name }: { source: string; name: string }): VNode {
  const pdf = useResource(source, async (signal) => {
    const { getDocument, GlobalWorkerOptions } = await import("pdfjs-dist/legacy/build/pdf.mjs");
    const assets = new URL("assets/", location.href).href;
    GlobalWorkerOptions.workerSrc = `${assets}pdf-worker.js`;
    signal.throwIfAborted();
    const loading = getDocument({ url: source, cMapUrl: assets, isEvalSupported: false, useWasm: false, verbosity: 0 });
    signal.addEventListener("abort", () => void loading.destroy());
    return loading.promise;
  });
  return <Loaded from={pdf}>{(opened) => <Pages pdf={opened} name={name} />}</Loaded>;
}

function Pages({ pdf, name }: { pdf: PDFDocumentProxy; name: string }): VNode {
  const [number, setNumber] = useState(1);
  const holder = useRef<HTMLDivElement>(null);
  const text = useResource(
    `${number}`,
    async (signal) => {
      const page = await pdf.getPage(number);
      const width = (holder.current?.clientWidth ?? 800) * Math.max(1.5, devicePixelRatio);
      const viewport = page.getViewport({ scale: width / page.getViewport({ scale: 1 }).width });
      const canvas = Object.assign(document.createElement("canvas"), {
        width: viewport.width,
        height: viewport.height,
      });
      await page.render({ canvas, viewport }).promise;
      if (!signal.aborted) holder.current?.replaceChildren(canvas);
      return (await page.getTextContent()).items.map((item) => ("str" in item ? item.str : "")).join("");
    },
    { keepsLast: true },
  );
  return (
    <>
      {pdf.numPages > 1 && (
        <Pager
          page={number}
          pages={pdf.numPages}
          onPrevious={number > 1 ? () => setNumber(number - 1) : undefined}
          onNext={number < pdf.numPages ? () => setNumber(number + 1) : undefined}
        />
      )}
      <Loaded from={text}>{(words) => <p class="unseen">{words}</p>}</Loaded>
      <div
        ref={holder}
        class="pdf-page"
        role="img"
        aria-label={t(`${name}, page ${number}`, `${name}，第 ${number} 页`)}
      />
    </>
  );
}
