// The words of the Runs page, and how it writes states and times.
import { language, texts, translator } from './language.js';
import { h } from './ui.js';

export const t = texts({
  title: ['Runs', '运行'],
  lead: ['How each job is going, what it changed, and whether it needs you.', '查看各任务的进度、带来的变化，以及是否需要处理。'],
  noFleet: ['This server does not follow any runs', '此服务未连接运行数据库'],
  noFleetAdvice: ['To see scheduled and submitted jobs here, ask whoever runs it to start it with ', '如需在此查看定时任务和已提交的任务，请管理员在启动时加上 '],
  noRuns: ['Nothing has run yet', '还没有运行记录'],
  noRunsAdvice: ['A run appears here as soon as a job is submitted with ', '提交任务后会立即显示在这里，命令是 '],
  notFound: ['There is no such run', '没有这次运行'],
  outOfDate: ['This page is not up to date. It keeps trying.', '页面内容未能更新，正在自动重试。'],
  allRuns: ['← All runs', '← 全部运行'],
  allJobs: ['All jobs', '全部任务'],
  recent: ['Recent runs', '最近的运行'],
  run: ['Run', '编号'], job: ['Job', '任务'], state: ['State', '状态'], rows: ['Rows', '行数'],
  linkRate: ['Link rate', '关联率'], duration: ['Duration', '耗时'], submitted: ['Submitted', '提交时间'],
  newest: ['Newest', '最新'], older: ['Older', '更早'],
  over: [(what, job) => `${what} of ${job}`, (what, job) => `${job} 的${what}`],
  noPoints: ['The plot starts with the first finished run.', '首次运行完成后开始绘图。'],
  runTitle: [(id, job) => `Run ${id} of ${job}`, (id, job) => `${job} · 第 ${id} 号运行`],
  machines: [(c, w) => `Online: ${c} to coordinate, ${w} to link`, (c, w) => `在线：调度进程 ${c} 个，工作进程 ${w} 个`],
  coordinator: ['No coordinator is running, so no run can start or finish. Tell whoever operates guiyi.', '没有在线的调度进程，运行无法开始或结束。请联系管理员。'],
  worker: ['No worker is running, so no rows are being linked. Tell whoever operates guiyi.', '没有在线的工作进程，数据暂时无法处理。请联系管理员。'],
  progress: ['Progress', '进度'],
  extent: [(done, all) => `${done} of ${all} rows`, (done, all) => `已处理 ${done} 行，共 ${all} 行`],
  soFar: [' so far; the input is still being read', '（仍在读取输入）'],
  shards: [(done, all) => `The input is cut into batches (shards): ${done} of ${all} are done.`, (done, all) => `输入被切成若干批（分片）：已完成 ${done} 批，共 ${all} 批。`],
  someShards: [(n) => ` ${n} are shown.`, (n) => `此处显示 ${n} 批。`],
  shard: [(n) => `Batch ${n}`, (n) => `第 ${n} 批`],
  tries: [(n) => `tries: ${n}`, (n) => `尝试 ${n} 次`],
  done: ['Done', '已完成'], busy: ['Under way', '处理中'], waiting: ['Waiting', '等待中'], broken: ['Last try failed', '上次尝试失败'],
  workerName: ['Worker', '工作进程'], offline: ['offline', '已离线'], batchesDone: ['Batches done', '完成批数'],
  held: ['Held: these results are much worse than the last, so they were not published', '已拦截：本次结果明显差于上次，因此没有发布'],
  heldAdvice: ['Readers still see the earlier results. If the drop is expected, publish anyway. Otherwise fix the cause and run the job again.', '使用方看到的仍是上次的结果。如果下降在意料之中，可以仍然发布；否则请排除原因后重新运行。'],
  failed: ['The run failed', '运行失败'],
  notRolledBack: ['It could not be rolled back', '未能回滚'],
  note: ['Last message', '最近的提示'],
  forced: ['This run was held, and someone chose to publish it anyway.', '这次运行曾被拦截，后经人工确认发布。'],
  superseded: ['A later run has been published in its place.', '已有更新的运行发布，取代了这一次。'],
  readOnly: ['This server is read-only, so runs cannot be changed here.', '此服务为只读，不能在这里操作运行。'],
  report: [(name) => `Change report: ${name}`, (name) => `变化报告：${name}`],
  before: [(was) => `last time ${was}`, (was) => `上次 ${was}`],
  libraryRows: ['Library rows', '标准库行数'],
  newly_linked: ['Newly linked', '新关联'], moved: ['Linked elsewhere', '改变了关联'], no_longer_linked: ['No longer linked', '不再关联'],
  noChanges: ['No rows were compared: that takes earlier results in a Postgres table.', '没有逐行比较：需要 Postgres 表中已有上次的结果。'],
  changedRows: ['The changed rows are in the table ', '有变化的行见数据表 '],
  results: ['Results', '结果'],
  gaps: ['Most frequent places that did not link', '最常见的未关联地点'],
  noGaps: ['No place was missed more than once.', '没有重复出现的未关联地点。'],
  summary: ['The full summary', '完整摘要（英文）'],
});

/** Each action's button, question and consequence. */
export const actionTexts = texts({
  cancel: [['Cancel run', 'Cancel this run?', 'Its work is thrown away. The published results stay as they are.'], ['取消运行', '取消这次运行？', '已完成的工作将被丢弃，已发布的结果保持不变。']],
  retry: [['Retry', 'Retry this run?', 'A failed run redoes only what is missing, and a cancelled one starts afresh. If all goes well, it is published.'], ['重试', '重试这次运行？', '失败的运行只补做缺失的部分，已取消的运行从头开始。顺利完成后会自动发布。']],
  publish: [['Publish anyway', 'Publish these results?', 'They replace the published results for everyone, although they are much worse.'], ['仍然发布', '发布这次的结果？', '尽管结果明显变差，它仍将替换所有使用方看到的结果。']],
  rollback: [['Roll back', 'Roll this run back?', 'Everyone sees the results from before this run again. To undo that, the job must be run anew.'], ['回滚', '回滚这次运行？', '所有使用方将重新看到这次运行之前的结果。如要恢复，须重新运行任务。']],
});

const stateNames = texts({
  queued: ['Queued', '排队中'], planning: ['Reading the input', '读取输入'], running: ['Linking', '关联中'], finishing: ['Checking', '检查中'],
  publishing: ['Publishing', '发布中'], rolling_back: ['Rolling back', '回滚中'], published: ['Published', '已发布'], held: ['Held', '已拦截'],
  failed: ['Failed', '失败'], cancelled: ['Cancelled', '已取消'], rolled_back: ['Rolled back', '已回滚'],
});

const settledTones = { published: 'good', held: 'warn', failed: 'bad', cancelled: '', rolled_back: '' };

/** @param {string} state */
export const isSettled = (state) => Object.hasOwn(settledTones, state);

/** @param {string} state */
export const tone = (state) => settledTones[state] ?? 'info';

/** @param {string} state */
export const stateName = (state) => stateNames[state] ?? state;

/** @param {string} state */
export const stateBadge = (state) => h('span', { class: `badge ${tone(state)}`, 'data-state': state }, stateName(state));

/** @param {string} time */
export const moment = (time) => new Date(time).toLocaleString(language, { month: 'short', day: 'numeric', hour: '2-digit', minute: '2-digit', hourCycle: 'h23' });

/** @param {number} seconds */
export function duration(seconds) {
  const [unit, size] = seconds < 120 ? ['second', 1] : seconds < 7200 ? ['minute', 60] : ['hour', 3600];
  return (seconds / size).toLocaleString(language, { style: 'unit', unit, maximumFractionDigits: 1 });
}

const guardText = translator([
  ['the input shrank from {} rows to {}', '输入从 $1 行减少到 $2 行'],
  ['the library of {} shrank from {} rows to {}', '$1 的标准库从 $2 行减少到 $3 行'],
  ['the link rate of {} fell from {} to {}', '$1 的关联率从 $2 降到 $3'],
]);

/** @param {string} reason One of the guard's, which a run stores in English. */
export const heldReason = (reason) => guardText(reason).replace(/^the /, 'The ');
