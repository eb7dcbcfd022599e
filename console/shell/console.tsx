import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Session } from "../../app/server/parts/users/schemas.ts";
import { path, SIGNED_OUT } from "../lib/api.ts";
import { usePlace } from "../lib/location.ts";
import { prefer, preferences } from "../lib/preferences.ts";
import { useGet } from "../lib/resource.ts";
import { SessionContext } from "../lib/session.ts";
import { Loaded } from "../ui/states.tsx";
import { Toasts } from "../ui/toasts.tsx";
import { Entrance } from "./entrance.tsx";
import { PreferenceButtons } from "./preference-buttons.tsx";
import { Shell } from "./shell.tsx";

export function Console(): VNode {
  const place = usePlace();
  const session = useGet<Session>(path`session`);
  const [, setChosen] = useState(preferences);
  const { reload } = session;
  useEffect(() => {
    addEventListener(SIGNED_OUT, reload);
    return () => removeEventListener(SIGNED_OUT, reload);
  }, [reload]);

  const buttons = (
    <PreferenceButtons
      onChoose={(choice) => {
        prefer(choice);
        setChosen({ ...preferences });
      }}
    />
  );
  return (
    <>
      <Loaded from={session}>
        {(known) => (
          <SessionContext.Provider value={{ ...known, reload }}>
            {known.user || (known.publicSearch && (place.segments[0] ?? "search") === "search") ? (
              <Shell place={place} preferenceButtons={buttons} />
            ) : (
              <Entrance place={place} preferenceButtons={buttons} />
            )}
          </SessionContext.Provider>
        )}
      </Loaded>
      <Toasts />
    </>
  );
}
