import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Session } from "../../app/server/parts/users/schemas.ts";
import { path, SIGNED_IN, SIGNED_OUT } from "../lib/api.ts";
import { usePlace } from "../lib/location.ts";
import { prefer, preferences } from "../lib/preferences.ts";
import { useGet } from "../lib/resource.ts";
import { SessionContext } from "../lib/session.ts";
import { t } from "../lib/text.ts";
import { Dialog } from "../ui/dialog.tsx";
import { Loaded } from "../ui/states.tsx";
import { Toasts } from "../ui/toasts.tsx";
import { Entrance, SignIn } from "./entrance.tsx";
import { PreferenceButtons } from "./preference-buttons.tsx";
import { useRoleWatch } from "./role-watch.ts";
import { Shell } from "./shell.tsx";

export function Console(): VNode {
  const place = usePlace();
  const session = useGet<Session>(path`session`);
  const [, setChosen] = useState(preferences);
  const { reload } = session;
  const name = session.data?.user?.name;
  // The screen stays behind a dialog, so that what was typed and not saved is still there afterwards.
  const [hasExpired, setExpired] = useState(false);
  useEffect(() => {
    const notice = name === undefined ? reload : (): void => setExpired(true);
    setExpired(false);
    addEventListener(SIGNED_OUT, notice);
    return () => removeEventListener(SIGNED_OUT, notice);
  }, [name, reload]);
  useRoleWatch(session.data?.user, reload);
  const goOn = (): void => {
    setExpired(false);
    reload();
    dispatchEvent(new Event(SIGNED_IN));
  };

  const buttons = (
    <PreferenceButtons
      onChoose={async (choice) => {
        await prefer(choice);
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
              <Shell key={name} place={place} preferenceButtons={buttons} />
            ) : (
              <Entrance place={place} preferenceButtons={buttons} />
            )}
          </SessionContext.Provider>
        )}
      </Loaded>
      {hasExpired && (
        <Dialog title={t("Your session has ended", "登录已过期")} onClose={reload}>
          <SignIn name={name} onDone={goOn} />
        </Dialog>
      )}
      <Toasts />
    </>
  );
}
