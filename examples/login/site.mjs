// A club's site for the example to log in to: node examples/login/site.mjs [PORT]
import { randomUUID } from "node:crypto";
import http from "node:http";
import { text } from "node:stream/consumers";

const formToken = randomUUID();
const session = `session=${randomUUID()}`;

const FORM = `<h1>Please sign in</h1>
<form method="post" action="/login">
  <input type="hidden" name="token" value="${formToken}">
  <input name="user"> <input type="password" name="password"> <button>Go</button>
</form>`;
const NOTICES = `<h1>Notices</h1> <a href="/login">Sign out</a>
<ul class="notices">
  <li><b>Spring outing to the Yukon</b> <time>2026-04-18</time></li>
  <li><b>Annual meeting</b> <time>2026-05-09</time></li>
</ul>`;

const server = http.createServer(async (request, response) => {
  const show = (page) => response.writeHead(200, { "content-type": "text/html" }).end(page);
  if (request.method !== "POST")
    return show(request.url === "/notices" && request.headers.cookie?.includes(session) ? NOTICES : FORM);
  const { token, user, password } = Object.fromEntries(new URLSearchParams(await text(request)));
  if (token !== formToken || user !== "ada" || password !== "open-sesame") return show(FORM);
  return response.writeHead(303, { location: "/notices", "set-cookie": `${session}; HttpOnly` }).end();
});

server.listen(Number(process.argv[2] ?? 8080), "127.0.0.1", () =>
  console.log(`The club is at http://127.0.0.1:${server.address().port}/ (Ctrl-C stops it)`),
);
