import type { VNode } from "preact";
import { type prefer, preferences } from "../lib/preferences.ts";
import { t } from "../lib/text.ts";
import { Button } from "../ui/button.tsx";

const NEXT_THEME = { system: "dark", dark: "light", light: "system" } as const;
const THEME_ICONS = { system: "screen", dark: "moon", light: "sun" } as const;

export function PreferenceButtons({ onChoose }: { onChoose: typeof prefer }): VNode {
  const { language, theme } = preferences;
  const themeName = { system: t("as the system", "跟随系统"), dark: t("dark", "深色"), light: t("light", "浅色") }[
    theme
  ];
  return (
    <>
      <Button kind="quiet" onClick={() => onChoose({ language: language === "en" ? "zh" : "en" })}>
        <span lang={t("zh-CN", "en")}>{t("中文", "English")}</span>
      </Button>
      <Button
        kind="quiet"
        icon={THEME_ICONS[theme]}
        label={t(`Theme: ${themeName}`, `主题：${themeName}`)}
        onClick={() => onChoose({ theme: NEXT_THEME[theme] })}
      />
    </>
  );
}
