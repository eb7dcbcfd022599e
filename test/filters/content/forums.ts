// Invented threads in the markup of widely used forum systems. Each template takes posts and gives a whole page.
import { times } from "../article/pages.ts";

export const ZH_SUBJECT = "逆变器每天中午跳闸是什么原因";
export const ZH_POSTS = [
  {
    author: "山里人家",
    time: "2026-02-03 09:30",
    text: "屋顶装了十千瓦的光伏，最近每天中午十二点左右逆变器就跳闸，下午两点以后又恢复正常。\n屏幕上显示电网过压，请问各位这是什么原因？",
  },
  { author: "老电工88", time: "2026-02-03 10:05", text: "多半是并网线太细太长，中午发电多，线路末端的电压就抬高了。" },
  { author: "晴天", time: "2026-02-03 10:41", text: "同问" },
  {
    author: "山里人家",
    time: "2026-02-03 12:17",
    text: "量了一下，果然有二百六十伏，明天换粗线试试。",
    quote: "多半是并网线太细太长",
  },
  { author: "阿木", time: "2026-02-04 08:02", text: "也可以找供电所调一下变压器的档位" },
];
export const EN_SUBJECT = "Sourdough stays flat in winter";
export const EN_POSTS = [
  {
    author: "marta_b",
    time: "2026-02-03 09:30",
    text: "My loaves have come out flat since November, though the starter still doubles overnight.\nThe kitchen is about 16 degrees. What should I change first?",
  },
  {
    author: "Old Miller",
    time: "2026-02-03 10:05",
    text: "Give the dough much longer. At that temperature the first rise can take twelve hours or more.",
  },
  { author: "rye42", time: "2026-02-03 10:41", text: "Same here" },
  {
    author: "marta_b",
    time: "2026-02-03 12:17",
    text: "That explains it, as I gave it only five. I will try again on Saturday.",
    quote: "Give the dough much longer.",
  },
  { author: "Tom", time: "2026-02-04 08:02", text: "An oven with only its lamp on makes a good proving box, too." },
];

const links = (labels) => labels.map((label, i) => `<li><a href="/forum-${i}-1.html">${label}</a></li>`).join("");
const ZH_MENU = `<ul>${links(["首页", "论坛", "家园", "排行榜", "帮助", "签到", "导读", "淘帖"])}</ul>`;
const EN_MENU = `<ul>${links(["Home", "Forums", "Members", "Search", "Help", "Rules", "Log in"])}</ul>`;
const broken = (text) => text.replaceAll("\n", "<br>");
const html = (language, title, body, head = "") =>
  `<!doctype html><html lang="${language}"><head><meta charset="utf-8"><title>${title}</title>${head}</head><body>${body}</body></html>`;
const all = (posts, first, write) => posts.map((post, i) => write({ ...post, number: first + i })).join("");
const iso = (time) => time.replace(" ", "T");

export const discuz = (posts, { first = 1, pager = "" } = {}) =>
  html(
    "zh",
    `${ZH_SUBJECT} - 光伏交流 - 清河论坛 - Powered by Discuz!`,
    `<div id="hd"><div id="nv">${ZH_MENU}</div></div><div id="wp" class="wp"><div id="pt" class="bm cl"><a href="/">清河论坛</a> › <a href="/forum-2-1.html">光伏交流</a></div>
    <div id="pgt"><div class="pg">${pager}</div></div><div id="postlist" class="pl bm"><table><tr><td class="pls ptn pbn"><div class="hm">查看: 1520 | 回复: 4</div></td>
    <td class="plc ptm pbn vwthd"><h1 class="ts"><span id="thread_subject">${ZH_SUBJECT}</span></h1></td></tr></table>
    ${all(
      posts,
      first,
      ({
        author,
        time,
        text,
        quote,
        number,
      }) => `<div id="post_90${number}"><table id="pid90${number}" class="plhin"><tr><td class="pls" rowspan="2"><div class="pls favatar">
      <div class="pi"><div class="authi"><a href="home.php?mod=space&uid=${number}" class="xw1">${author}</a></div></div>
      <div class="p_pop blk bui" style="display:none"><dl><dt>注册时间</dt><dd>2019-5-${number}</dd><dt>最后登录</dt><dd>2026-2-20 08:00</dd></dl></div>
      <div class="tns xg2"><table><tr><th><p>${number * 7}</p>主题</th><td><p>${number * 31}</p>积分</td></tr></table></div><p><em><a href="home.php?mod=spacecp&ac=usergroup">中级会员</a></em></p></div></td>
      <td class="plc"><div class="pi"><strong><a href="forum.php?mod=redirect&pid=90${number}">${["楼主", "沙发", "板凳", "地板"][number - 1] ?? `<em>${number}</em><sup>#</sup>`}</a></strong>
      <div class="pti"><div class="authi"><em id="authorposton90${number}">发表于 ${time}</em><span class="pipe">|</span><a href="forum.php?mod=viewthread&authorid=${number}">只看该作者</a></div></div></div>
      <div class="pct"><div class="pcb"><div class="t_fsz"><table><tr><td class="t_f" id="postmessage_90${number}">${number === 2 ? '<i class="pstatus"> 本帖最后由 老电工88 于 2026-2-3 11:00 编辑 </i><br>' : ""}${quote ? `<div class="quote"><blockquote>${quote}</blockquote></div>` : ""}${broken(text)}</td></tr></table></div></div></div></td></tr>
      <tr><td class="plc plm"><div class="sign">承接各类屋顶工程，价格公道，欢迎站内信联系。</div><div class="po hin"><div class="pob cl"><a class="fastre" href="#">回复</a> <a href="#">举报</a></div></div></td></tr></table></div>`,
    )}</div>
    <div id="f_pst"><form>您需要登录后才可以回帖 <a href="/login">登录</a> | <a href="/reg">立即注册</a></form></div></div><div id="ft"><p>Powered by Discuz! X3.4</p><p>GMT+8, 2026-3-1 08:00</p></div>`,
  );

/** A Chinese site of its own making, whose opening post is set apart and whose class names say nothing. */
export const homemade = ([opening, ...replies]) =>
  html(
    "zh",
    `${ZH_SUBJECT}_清河社区`,
    `<div class="a1">${ZH_MENU}</div><div class="a2"><div class="b1"><h1>${ZH_SUBJECT}</h1><div class="b2"><a href="/u/1">${opening.author}</a> <span>${opening.time}</span> <span>阅读 1520</span></div>
    <div class="b3">${opening.text
      .split("\n")
      .map((line) => `<p>${line}</p>`)
      .join("")}</div><div class="b4"><a href="#">点赞</a><a href="#">收藏</a></div></div>
    <div class="c0"><div class="c9">全部回复</div>${all(
      replies,
      2,
      ({
        author,
        time,
        text,
        quote,
        number,
      }) => `<div class="c1"><div class="c2"><a href="/u/${number}">${author}</a> <span>${time}</span> <span>${number}楼</span></div>
      <div class="c3">${quote ? `<blockquote>${quote}</blockquote>` : ""}<p>${text}</p></div><div class="c4"><a href="#">赞</a> <a href="#">回复</a></div></div>`,
    )}</div></div>
    <div class="a3"><h3>热门帖子</h3><ul>${times(6, (i) => `<li><a href="/bbs/${i}.html">今年冬天第${i + 1}场雪，大家的发电量怎么样</a></li>`)}</ul></div><div class="a4">清河社区 版权所有</div>`,
  );

export const phpbb = (posts, { pager = "" } = {}) =>
  html(
    "en",
    `${EN_SUBJECT} - Bakers' Board`,
    `<div id="page-header"><div class="navbar" role="navigation">${EN_MENU}</div></div><div id="page-body" class="page-body" role="main"><h2 class="topic-title"><a href="./viewtopic.php?t=42">${EN_SUBJECT}</a></h2>
    <div class="action-bar"><div class="pagination">${pager}</div></div>
    ${all(
      posts,
      1,
      ({
        author,
        time,
        text,
        quote,
        number,
      }) => `<div id="p${number}" class="post has-profile bg${1 + (number % 2)}"><div class="inner"><dl class="postprofile"><dt><a href="./memberlist.php?mode=viewprofile&u=${number}" class="username">${author}</a></dt>
      <dd class="profile-posts"><strong>Posts:</strong> ${number * 13}</dd><dd class="profile-joined"><strong>Joined:</strong> Mon May 06, 2019 8:15 am</dd></dl>
      <div class="postbody"><div id="post_content${number}"><h3><a href="#p${number}">Re: ${EN_SUBJECT}</a></h3><p class="author">by <strong><a href="./memberlist.php?mode=viewprofile&u=${number}" class="username">${author}</a></strong> » <time datetime="${iso(time)}">a while ago</time></p>
      <div class="content">${quote ? `<blockquote><div>${quote}</div></blockquote>` : ""}${broken(text)}</div><div class="signature">Flour, water, salt and a great deal of patience.</div></div></div></div></div>`,
    )}</div>
    <div id="page-footer" class="page-footer" role="contentinfo">Powered by phpBB</div>`,
  );

/** A page that a script fills, with the thread in `<noscript>`. */
export const discourse = (posts) =>
  html(
    "en",
    `${EN_SUBJECT} - Baking - Bakers' Board`,
    `<div id="app"></div><noscript><header><a href="/">Bakers' Board</a></header><div id="main-outlet" role="main"><div id="topic-title"><h1><a href="/t/flat/42">${EN_SUBJECT}</a></h1></div>
    ${all(
      posts,
      1,
      ({
        author,
        time,
        text,
        quote,
        number,
      }) => `<div id="post_${number}" class="topic-body crawler-post"><div class="crawler-post-meta"><span class="creator" itemprop="author"><a href="/u/${number}"><span itemprop="name">${author}</span></a></span>
      <span class="crawler-post-infos"><time datetime="${iso(time)}" class="post-time">February 2026</time> <span itemprop="position">${number}</span></span></div>
      <div class="post" itemprop="text">${quote ? `<aside class="quote"><blockquote><p>${quote}</p></blockquote></aside>` : ""}${text
        .split("\n")
        .map((line) => `<p>${line}</p>`)
        .join("")}</div><div><span class="post-likes">2 Likes</span></div></div>`,
    )}
    </div><footer><nav>${EN_MENU}</nav></footer></noscript>`,
    '<meta name="generator" content="Discourse 3.4">',
  );
