import { expect, test } from "vitest";
import { readLoginForm } from "../../../filters/page/login-form.ts";

function submit(markup) {
  const page = { url: "http://h/", contentType: "text/html; charset=utf-8", bytes: Buffer.from(markup) };
  const { method, url, fields } = readLoginForm(page, undefined);
  return [method, url.slice("http://h".length), ...fields.map((field) => field.join("="))].join(" ");
}

test.each([
  [`<input type=image name=go><input name=a value=1><input type=submit name=b>`, "GET / go.x=0 go.y=0 a=1"],
  [`<input type=image src=go.png>`, "GET / x=0 y=0"],
  [`<button>In</button><button name=forgot value=1>Forgot?</button>`, "GET /"],
  [`<button type=button name=a></button><button type=nonsense name=b value=2></button>`, "GET / b=2"],
  [`<button formaction=/in formmethod=post></button>`, "POST /in"],
  [
    `<fieldset disabled><legend><input name=a></legend><legend><input name=b></legend><p><input name=c></fieldset>`,
    "GET / a=",
  ],
  [`<select name=a><option disabled>1<optgroup disabled><option>2</optgroup><option>3</select>`, "GET / a=3"],
  [`<select name=a><option selected disabled>1<option>2</select><select name=b size=2><option>1</select>`, "GET /"],
  [`<input type=radio name=a value=1 checked><input type=radio name=a value=2 checked>`, "GET / a=2"],
  [
    `<input name=a form=other><datalist><input name=b></datalist><input type=hidden name=_charset_>`,
    "GET / _charset_=UTF-8",
  ],
  [`<textarea name=a>\n1\n2</textarea><input name=b value="1\n2">`, "GET / a=1\r\n2 b=12"],
])("%j is sent as %j", (controls, sent) => {
  expect(submit(`<form>${controls}</form>`)).toBe(sent);
});

test("controls outside the form keep their place in the page", () => {
  expect(submit(`<input name=a form=f><form id=f><input name=b></form><input name=c form=f>`)).toBe("GET / a= b= c=");
});
