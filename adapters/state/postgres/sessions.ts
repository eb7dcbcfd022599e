import { randomUUID } from "node:crypto";
import type { Alone, Session, Sessions, SiteCookies } from "../../../engine/contracts/sharing.ts";
import type { Json } from "../../../engine/values.ts";
import { batched, lookUp } from "./batched.ts";
import { columnsOf } from "./connection.ts";
import type { Member } from "./member.ts";

interface Addition {
  session: string;
  site: string;
  cookies: SiteCookies;
}

/** A task's cookies in PostgreSQL, a row for each site. */
export class PostgresSessions implements Sessions {
  constructor(private readonly member: Member) {}

  readonly alone: Alone = (action) =>
    this.member.withLock("login", async () => {
      const result = await action();
      this.member.hasCookies = true;
      await this.member.announce(this.member.db);
      return result;
    });

  async encryptOld(owner: string, name: string, encrypt: (cookie: Json) => string): Promise<void> {
    const { db, task } = this.member;
    const isOld = "task = $1 and owner not like 'aes:%'";
    const rows = await db.all<{ owner: string; site: string | null; cookies: Record<string, Json> }>(
      `select owner, site, cookies from cookie_sessions left join cookies on session = id where ${isOld}`,
      [task],
    );
    const own = rows.flatMap(({ site, cookies, ...row }): [string, SiteCookies][] =>
      row.owner === owner && site !== null
        ? [[site, Object.fromEntries(Object.entries(cookies).map(([key, cookie]) => [key, encrypt(cookie)]))]]
        : [],
    );
    if (own.length > 0) await this.begin(name, new Map(own));
    if (rows.length > 0) await db.all(`delete from cookie_sessions where ${isOld}`, [task]);
  }

  async current(owner: string): Promise<Session | undefined> {
    const { db, task, id } = this.member;
    const [session] = await db.all<Session>(
      `select id, exists (select from processes where task = $1 and id <> $3 and has_cookies and dead_at > now()) as "isInUse"
       from cookie_sessions where task = $1 and owner = $2`,
      [task, owner, id],
    );
    return session;
  }

  async begin(owner: string, cookies: Map<string, SiteCookies>): Promise<string> {
    const { db, task } = this.member;
    const id = randomUUID();
    await db.transaction(task, async (sql) => {
      await sql.all("delete from cookie_sessions where task = $1 and owner = $2", [task, owner]);
      await sql.all("insert into cookie_sessions values ($1, $2, $3)", [id, task, owner]);
      const values = [id, JSON.stringify(Object.fromEntries(cookies))];
      await sql.all("insert into cookies select $1, key, value from jsonb_each($2)", values);
    });
    return id;
  }

  readonly #read = lookUp((keys) =>
    this.member.db.all<{ key: string; cookies: SiteCookies }>(
      `select key, cookies from unnest($1::text[]) key
       join cookies on session = split_part(key, ' ', 1)::uuid and site = split_part(key, ' ', 2)`,
      [keys],
    ),
  );

  async read(session: string, site: string): Promise<SiteCookies | undefined> {
    return (await this.#read(`${session} ${site}`))?.cookies;
  }

  /** Rows are locked in order, the session's first, as by whoever replaces it. */
  readonly #add = batched(async (additions: Addition[]) => {
    const merged = new Map<string, Addition>();
    for (const { session, site, cookies } of additions) {
      const key = `${session} ${site}`;
      merged.set(key, { session, site, cookies: { ...merged.get(key)?.cookies, ...cookies } });
    }
    await this.member.db.all(
      `insert into cookies select * from unnest($1::uuid[], $2::text[], $3::jsonb[]) given (session, site, cookies)
       where session = any(array(select id from cookie_sessions where id = any($1) for key share)) order by session, site
       on conflict (session, site) do update set cookies = cookies.cookies || excluded.cookies`,
      columnsOf([...merged.values()], "session", "site", "cookies"),
    );
  });

  add(session: string, site: string, cookies: SiteCookies): Promise<void> {
    return this.#add({ session, site, cookies });
  }
}
