import type { VNode } from "preact";
import { useRef, useState } from "preact/hooks";
import type { View } from "../../services/previews/view.ts";
import { t } from "../lib/text.ts";
import { Button } from "../ui/button.tsx";

const clock = (seconds: number): string => new Date(seconds * 1000).toISOString().slice(seconds < 3600 ? 14 : 11, 19);

export function VideoView({
  view,
  name,
  addressOf,
}: {
  view: View;
  name: string;
  addressOf: (part?: string) => string;
}): VNode {
  const { converted, clip, thumbnails = [] } = view;
  const video = useRef<HTMLVideoElement>(null);
  const [start, setStart] = useState<{ part: "whole" | "clip"; seconds: number }>();
  const isClip = start?.part === "clip";
  const playFrom = (seconds: number): void => {
    setStart({ part: "whole", seconds });
    if (isClip || !video.current) return;
    video.current.currentTime = seconds;
    // A pause that comes before playing has begun rejects this.
    video.current.play().catch(() => undefined);
  };
  return (
    <>
      <video
        key={isClip}
        ref={video}
        controls
        playsInline
        preload="metadata"
        autoPlay={start !== undefined}
        aria-label={name}
        poster={thumbnails[0] && addressOf(thumbnails[0].name)}
        src={addressOf(isClip ? clip : converted)}
        onLoadedMetadata={({ currentTarget }) => start?.seconds && (currentTarget.currentTime = start.seconds)}
      />
      <div class="row thumbnails">
        {thumbnails.map(({ name: part, seconds }) => (
          <Button
            key={part}
            label={t(`Play from ${clock(seconds)}`, `从 ${clock(seconds)} 播放`)}
            onClick={() => playFrom(seconds)}
          >
            <img src={addressOf(part)} alt="" />
            {clock(seconds)}
          </Button>
        ))}
        {clip && (
          <Button
            icon="play"
            pressed={isClip}
            onClick={() => setStart({ part: isClip ? "whole" : "clip", seconds: 0 })}
          >
            {t("Short clip", "短片预览")}
          </Button>
        )}
      </div>
    </>
  );
}
