// The server words its faults in English. These are the ones that the console's users are likely to meet.
import { translator } from './language.js';

export const faultText = translator([
  ['the library is not loaded yet: try again', '标准库尚未加载完成，请稍后重试。'],
  ['the server is busy with other {}', '服务器正忙，请稍后重试。'],
  ['the server was started with --read-only{}', '服务器以只读方式（--read-only）启动，不能执行此操作。'],
  ['the token is missing or wrong{}', '缺少令牌或令牌不正确，请重新登录。'],
  ['without a token, the server answers only to localhost and loopback addresses{}', '服务器未设置令牌，只能通过 localhost 或本机地址访问。'],
  ['a request to {} may have {} bytes', '输入的内容过长，最多 $2 字节。'],

  ['{}a file may have {} bytes, and {}', '文件过大，请拆分后再试，或改用 guiyi link。'],
  ['{}a file may have {} rows: split it, or use guiyi link', '文件最多 $2 行，请拆分后再试，或改用 guiyi link。'],
  ['the file did not arrive within {}', '上传超时，请检查网络后重试。'],
  ['the file is being linked or deleted', '文件正在关联或删除中，请稍后再试。'],
  ['{}the file is empty: it has no header', '文件是空的。'],
  ['{}not an xlsx workbook{}', '这不是完整的 xlsx 工作簿，请在 Excel 或 WPS 中另存为 .xlsx。'],
  ['{}the file is an old binary workbook{}', '这是旧版工作簿（.xls 或 .et），或者它设有密码。请另存为不带密码的 .xlsx。'],
  ['{}the file is a web page or XML under a workbook{}', '这个文件其实是网页或 XML。请在 Excel 或 WPS 中打开后另存为 .xlsx。'],
  ['{}line {} opens a quote that does not close within{}', '第 $2 行的引号没有配对。请修正，或将文件另存为 .xlsx。'],
  ['{}the workbook is damaged{}', '工作簿已损坏，请在 Excel 或 WPS 中打开后重新保存。'],
  ['{}line {} has {} cells but the table has {} columns{}', '第 $2 行有 $3 个单元格，而表头只有 $4 列。请为每一列加上表头，或将文件另存为 .xlsx。'],
  ['{}line {} has a quote that is not closed at the end of its cell{}', '第 $2 行的引号没有配对。请修正，或将文件另存为 .xlsx。'],
  ['{}row {} has a value in column {}, which has no header{}', '第 $2 行第 $3 列有内容，但这一列没有表头，请补上表头。'],
  ['{}columns {} and {} are both named {}: rename one of them', '第 $2 列和第 $3 列都叫 $4，请改掉其中一个的名称。'],

  ["the fleet's database: {}", '无法使用任务数据库：$1'],
  ['{}, so there is nothing to cancel', '此次运行已经结束，无需取消。'],
  ['run {} has begun to publish, and is {}', '运行 $1 已开始发布，不能取消。请等它结束后再回滚。'],
  ['{}, and only a failed or cancelled run can be retried', '只有失败或已取消的运行才能重试。'],
  ['{}, and only a held run can be published{}', '只有被拦截的运行才能手动发布。'],
  ['{}, and only a published run can be rolled back', '只有已发布的运行才能回滚。'],
  ['run {} has been published since run {} was submitted{}', '运行 $2 提交之后，运行 $1 已经发布，因此不能再对运行 $2 执行此操作。'],
  ['run {} of {} has not ended: wait for it, or cancel it', '$2 的运行 $1 尚未结束，请等待或先取消它。'],
  ['{} of {} shards failed; {}', '$2 个分片中有 $1 个失败：$3'],

  ['the run no longer lists this place: load its places again', '这个地点已不在该次运行的列表中，请刷新页面。'],
  ['the alias would not link these addresses: {}', '加上此别名后，这些地址仍然无法关联：$1'],

  ['{}the store has no such ID, row or identifier{}', '身份库中没有这个 ID、记录或标识。'],
  ['{}that fits different people: write it as {}', '这个值对应不同的人，请写成 $2。'],
  ['{}both name the same rows', '两边指的是相同的记录。'],
  ['{}together they would have more than {} of {}, which is that node{}', '合并后 $3 将超过 $2 个的上限。请先屏蔽或删除错误的值。'],
  ['{}an earlier unlink keeps them apart{}', '之前的一次拆分使它们不能合并。请用 guiyi identity why 找到并撤销它。'],
  ['the decision took longer than the server{}', '操作超时，请重试，或改用 guiyi identity 命令。'],
]);
