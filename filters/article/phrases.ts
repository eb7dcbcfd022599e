import type { Line } from "../outline/lines.ts";

const startsWith = (...alternatives: string[]): RegExp =>
  new RegExp(`^[^\\p{L}\\p{N}]{0,4}(?:${alternatives.join("|")})`, "iu");

/** Short lines that are furniture wherever they stand. */
export const FURNITURE = startsWith(
  "(?:advertisement|advert|ad|sponsored(?: content)?|anzeige|werbung|广告|loading|share|tweet|print|e-?mail|teilen|drucken)\\W*$",
  "(?:story|article) continues|continue reading|scroll (?:down )?to continue|share (?:this|on)\\b|like this(?::| story| article)",
  "(?:read (?:more|also|next)|also read|see also|related(?: \\w+)?|more|watch|don['’]t miss|lesen sie auch|auch interessant)\\s?:",
  "(?:click|tap) here\\b|(?:sign up|subscribe) (?:for|to|here|now)\\b|follow (?:us|me|@|[\\w .]{3,30} on (?:twitter|facebook))",
  "image \\d+ of \\d+$|编辑$",
  "(?:photo|image|picture|foto|bild)(?: credit| source)?s?\\s?(?::|by |courtesy )",
  "[上下前后]一[篇条页則则頁]|分享到|打印本页|关闭窗口|扫一扫|扫码|返回(?:顶部|首页|列表)|字[号体]\\s?[:：]|(?:您|当前|您当前|您现在|您所在)的?位置",
);

/** Lines after which the article is over. */
export const CLOSING = startsWith(
  "(?:related|recommended|similar|popular|more) (?:articles?|posts?|stories|news|content|reading|links|coverage)\\W*$",
  "you (?:may|might) (?:also )?(?:like|enjoy|be interested)|about the authors?\\W*$|leave a (?:reply|comment)|(?:\\d+ )?comments\\W*$",
  "ähnliche (?:artikel|beiträge)|das könnte (?:sie|dich) auch|mehr zum thema\\W*$|schreibe einen kommentar",
  "(?:相关|相關|推荐|延伸|热门|往期|猜你|更多)(?:阅读|閱讀|新闻|新聞|文章|推荐|链接|稿件|报道|资讯|回顾|喜欢|精彩)[^\\p{L}]*$|(?:网友|发表)评论[^\\p{L}]*$",
);

/** Credits and notices that stand at either end of a text. */
const CREDIT = startsWith(
  "(?:责任编辑|責任編輯|责编|编辑|編輯|审核|初审|复审|终审|[一二三]审|校对|监制|签发|审签|审校|排版|美编|主编|值班\\p{sc=Han}{2}|[本文稿信]?[文章件息]?[来來]源|作者|供稿|撰稿|发布(?:时间|日期|者|人)|时间(?=.{2,24}(?:来源|作者|浏览|点击))|(?:浏览|点击|阅读|访问)(?:次?数|量)?|标签|关键[词字]|\\p{sc=Han}{0,2}声明|原标题)\\s?[:：|丨/】]",
  "未经.{0,12}(?:授权|许可)|转载请|本文.{0,20}(?:如需转载|谢绝转载|转载请)|(?:责任编辑|责编|编辑|校对) \\p{sc=Han}{2,3}(?: |$)",
  "(?:纠错|打印|关闭|阅读原文|赞 ?\\d*)(?!\\p{L})|返回\\p{sc=Han}{2,4}，查看更多|长按.{0,6}二维码|点击.{0,12}关注|.{0,20}(?:尽在|下载|打开).{0,8}(?:APP|客户端)\\W*$",
  "(?:tags?|tagged|topics|categor(?:y|ies)|schlagw[öo]rter?)\\s?:|(?:posted|filed) (?:in|under|on|by)\\b|(?:published|updated|last updated)\\b.{0,12}\\d",
  "copyright (?:©|\\(c\\)|\\d{4})|(?<=©\\s?)|\\d+ min(?:ute)?s? read",
);

const IMPRINT =
  /仅代表作者|不代表本|信息存储(?:空间)?服务|uploaded (?:and posted )?by (?:a|the) user|ICP[备证]|公网安备|网站标识码|版权所有|all rights reserved|alle rechte vorbehalten/i;

/** Whether a line speaks about the article or the site, and not for the article. */
export const isNotice = ({ text, size }: Line): boolean => size < 480 && (CREDIT.test(text) || IMPRINT.test(text));

export const ATTACHMENT = /\.(?:pdf|docx?|xlsx?|pptx?|wps|ofd|zip|rar|7z)(?:$|[?#&\s】])|download\.jsp|downfile/i;
