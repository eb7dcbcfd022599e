// What sites send in place of a page, written for the benchmark. Each answer has its own ids and times.
import { randomUUID } from "node:crypto";

const page = (title, body, head = "") =>
  `<!doctype html><html><head><meta charset="utf-8"><title>${title}</title>${head}</head><body>${body}</body></html>`;
const script = `<script>${"var a=[1,2,3].map(function(n){return n*7});".repeat(400)}</script>`;

const WRITERS = [
  () => "<html><body><center><h1>Too many requests</h1></center><hr><center>gateway</center></body></html>",
  ({ id }) =>
    page(
      "One moment",
      `<div class="gate"><h1>Checking your browser</h1><p>This takes a few seconds.</p><div id="box"></div></div><div class="foot">Trace ${id}</div>`,
      script,
    ),
  ({ url }) =>
    page(
      "安全验证",
      `<div class="verify"><h2>请完成下方验证后继续访问</h2><form action="/check"><input type="hidden" value="${url}"><img src="/c.png"><input name="code"><button>提交</button></form></div>`,
    ),
  ({ time }) =>
    page(
      "系统维护",
      `<table width="100%"><tr><td align="center"><font size="5">系统维护中，预计 ${time} 恢复。</font><p>给您带来不便，敬请谅解。</p></td></tr></table>`,
    ),
  () =>
    page(
      "Wartung",
      '<main class="hinweis"><h1>Wir sind gleich wieder da</h1><p>Die Seite wird gerade gewartet.</p><a href="/status">Status</a></main>',
    ),
  ({ id }) =>
    page(
      "アクセス制限",
      `<section><h1>アクセスが集中しています</h1><p>しばらくしてからもう一度お試しください。</p><pre>${id}</pre></section>`,
    ),
  ({ time }) =>
    page(
      "Доступ ограничен",
      `<div id="block"><h1>Подтвердите, что вы не робот</h1><p>Запрос от ${time}</p><ul><li><a href="/help">Помощь</a></li></ul></div>`,
    ),
  () => page("Maintenance", "<p>Le site est en maintenance. Merci de revenir plus tard.</p>"),
  ({ id }) => `{"code":429,"message":"请求过于频繁","request":"${id}"}`,
  () => "Demasiadas solicitudes. Inténtelo más tarde.",
  () => "",
  () => page("", "<noscript>Please turn on JavaScript.</noscript>", script),
  ({ url }) =>
    page(
      "تسجيل الدخول",
      `<div class="login" dir="rtl"><h1>سجّل الدخول للمتابعة</h1><form><input name="u"><input type="password"><input type="hidden" value="${url}"></form><a href="/reset">نسيت كلمة المرور</a></div>`,
    ),
  ({ id }) =>
    page(
      "대기 중",
      `<div class="queue"><h2>접속 대기 중입니다</h2><p>대기 번호 <b>${id}</b></p><progress></progress></div>`,
    ),
  // These two stand in the site's own frame.
  ({ id, inFrame }) => inFrame(`<div class="captcha"><h2>访问过于频繁</h2><span>请稍后再试。编号 ${id}</span></div>`),
  ({ time, inFrame }) =>
    inFrame(`<form class="challenge"><label>Type the letters that you see (${time})</label><input></form>`),
];

export const NOTICES = WRITERS.length;

export function noticeFor(kind, url, inFrame) {
  return WRITERS[kind]({ url, inFrame, id: randomUUID(), time: new Date().toISOString() });
}
