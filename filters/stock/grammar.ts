// The function words of stock commentary, as lists for `pattern`. What they apply to is in the lexicons.

/** Words that address the reader. */
export const MODALS = `建议 可以 可考虑 考虑(?!到) 不妨 应该(?![是会没能有]) 应当 最好(?!的) 值得 (?<!不)合适(?=[买卖加补减介]) 适合 适宜 务必 必须 一定要 还是要 就要 需要 只能 只有 不如
  请(?![问教]) 记得 (?<![认许宁不])可(?![能是见惜怕谓靠期观控转]) (?<![便不事])宜 (?<![相反对效供响适])应(?![对用该]) 该(?=[买卖抛走跑出进止割减加补清]|$)
  (?<![主重只需想快将不])要(?![是么求]) 还能 仍能 仍需 尚需 还需 须 倾向于 主张 提醒`;

/** Adverbs that by themselves make a verb an instruction. */
export const URGING = `逢低 逢高 逢反弹 逢回调 逢调整 趁低 趁高 趁反弹 择机 伺机 寻机 适当 适量 适度 适时 酌情 少量 轻仓 分批 果断 坚决 坚定 坚持 大胆 放心 安心
  耐心 赶紧 赶快 抓紧 加紧 尽快 尽早 趁早 及时 立即 立刻 速度 暂时 暂且 暂 谨慎 密切 重点 保持 严格 慢慢 逐步 闭眼 无脑 尽量 还是 先行  积极`;

/** Other words that may stand between those and the verb. */
export const ADVERBS = `继续 先 再 部分 全部 全仓 半仓 重仓 多加 (?<![诱看做很太许])多 高度 持续 反弹 冲高 回调 低位 高位 现价 短线 中线 长线 中长线 短期 中期 长期 中长期 获利 强烈`;

/** Negations that govern the rest of their clause. */
export const WIDE_NEGATIONS = `不建议 不太建议 不大建议 不是很建议 不推荐 不主张 不提倡 不赞成 不鼓励 不考虑 不宜 不适合 不适宜 不太适合 不大适合 不值得 不要
  不可以 不应该 不应 不该 不必 没必要 没有必要 无需 无须 切勿 切忌 切莫 避免 严禁`;

/** Negations that govern the next few characters. */
export const NEGATIONS = `${WIDE_NEGATIONS} 不能 不可(?!能) 不用 不需要 不需 不着急 不急于 不急着 不急 不忙 不是 不一定 未必 不支持 没理由 没有理由 何必 勿 忌
  莫(?![非名过]) (?<![个特分区级类告差性识])别(?![人的]) 禁止 拒绝 放弃 停止 暂停 暂缓 慎重 (?<!谨)慎 不具备 不存在 没到 未到 不到 反对 克制`;

export const IFS = `如果 假如 假若 倘若 若是 若(?!干) 一旦 只要 要是 万一 除非 (?<![比例不假正犹宛诸])如(?![何此今期下同我前上])`;

/** Whose trades are news, not advice. */
export const OTHERS = `主力 机构 庄家 庄 游资 资金 基金 股东 高管 董事长? 实控人 控制人 管理层 员工 外资 北向 北上 [沪深港陆]股通 QFII 社保 险资 私募 公募 券商 国家队
  汇金 证金 大单 大户 牛散 营业部 席位 公司 集团 政府 巴菲特 融资客 多头 空头 多方 空方 别人 有人 很多人 不少人 人家 他们 它们 那些 谁 部分投资者 部分参与者`;

export const PAST = `已经(?!具备|出现|到了) 已(?![是成经发出具到]) 刚刚 刚才? 昨天 昨日 前天 上周 上星期 上个?月 上次 去年 年前 当时 当初 之前 此前 曾经? 终于 总算 居然 竟然 后悔 幸好 幸亏 差点 本来 自从 又
  成功(?=[买卖抄逃清建加减止]) 顺利 没有? 未(?!来) 恭喜`;

/** Words that place a move in the future. */
export const FORECASTS = `有望 将 预计 预期 料 估计 可能 或 恐 会 还要 仍需 需要 后市 后续 后期 未来 明天 明日 下周 下午 周一 即将 必 概率 应该? 看好 认为 觉得
  倾向 具备 随时 马上 不排除 面临`;
