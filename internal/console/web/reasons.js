// The API gives its reasons and verdicts in English. This words them for the reader.
import { language, translator } from './language.js';
import { levelNames } from './ui.js';

const translate = translator([
  ['The address is empty, or has over {} characters.', '地址为空，或超过 $1 个字符。'],
  ['The text spells out the path of the first candidate, so it links without weighing the others.', '文本完整写出了第一个候选的各级名称，因此直接关联。'],
  ['There is no library, so only the divisions are checked.', '没有标准地址库，只核对行政区划。'],
  ['The text has no name that the library knows, below its divisions.', '除行政区划外，文本中没有标准库认识的名称。'],
  ['Every candidate is more likely wrong than right.', '每个候选都更可能是错的。'],
  ['The best candidate scores {}, under the minimum of {}.', '最佳候选的得分为 $1，低于下限 $2。'],
  ['Only a road or a community is recognised, and the library has no row for it.', '只识别出道路或社区，而标准库中没有对应的记录。'],
  ['{} and {} fit equally, so the result is what they share.', '$1 与 $2 同样吻合，因此只取两者的共同部分。'],
  ['The first candidate is the only place that fits.', '只有第一个候选与文本吻合。'],
  ['The first candidate explains the text best, by {} points.', '第一个候选最吻合，领先 $1 分。'],
  ['The library has nothing under it for {}.', '标准库在其下没有“$1”。'],
  ['A reviewer accepted this place as an alias of {}.', '审核时已将此地点确认为 $1 的别名。'],
  ['the text agrees', '与文本一致'],
  ['the text names another city or province', '文本写的是别的省市'],
  ['the text names a town of another city', '文本写的是别的城市的街道乡镇'],
  ['the text names another county', '文本写的是别的区县'],
  ['the text names another town', '文本写的是别的街道乡镇'],
  ['the text names another road', '文本写的是别的道路'],
  ['the text gives another road number', '门牌号不同'],
  ['the text gives another number', '编号不同'],
  ['the text names another place', '文本写的是别的地点'],
  ['only the name agrees, and not where it is', '只有名称一致，位置不符'],
  ['it is only a landmark', '只是参照地标'],
  ['the name has another ending', '名称的结尾不同'],
  ['the name has an added ending', '名称多了结尾'],
  ['the name is only the end of a longer one', '只是更长名称的结尾'],
  ['the name is only the start of a longer one', '只是更长名称的开头'],
  ['another estate or part of one comes in between', '中间隔着别的小区或分区'],
  ['a numbered part comes in between', '中间隔着别的编号'],
  ['other text comes in between', '中间隔着其他文字'],
  ['the library does not have', '标准库中没有'],
  ['the library has a row for it', '标准库中有这条记录'],
  ['the text leaves out a numbered part', '文本省略了一级编号'],
  ['the text leaves out the town', '文本省略了街道乡镇'],
  ['the text leaves out the town {}', '文本省略了$1'],
  ['the text leaves out {}', '文本省略了$1'],
  ['the only place there is {}', '其下只有$1'],
  ['{} nearly matches', '$1近似'],
  ['{} matches', '$1相符'],
]);

/** @param {string} verdict */
export const verdictText = (verdict) => verdict.split(/(?<=\.) (?=The )/).map(translate).join(language === 'zh' ? '' : ' ');

/** @param {string} reason Such as "aoi matches: 梧桐雅苑". */
export function reasonText(reason) {
  const [claim, ...quoted] = reason.split(': ');
  const words = translate(claim.replace(/^\w+/, (word) => levelNames[word] ?? word));
  return [words[0].toUpperCase() + words.slice(1), ...quoted].join(language === 'zh' ? '：' : ': ');
}
