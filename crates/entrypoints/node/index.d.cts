// Generated from the Rust source by `npm run types`.

/** A handle on one archive. A `session` is an id, a unique start or end of one, or a file's path. */
export declare class Hoarder {
  /** Archives one session file as it is now. */
  checkpoint(path: string): Promise<Checkpoint>
  /** Archives the given files and folders. By default, the agents in the setting `sources`, or else Pi. */
  import(paths?: Array<string> | undefined | null): Promise<Import>
  /** The archived sessions, last written first. */
  sessions(): Promise<Array<Session>>
  /** The archived sessions whose files are all gone, last written first. */
  lostSessions(): Promise<Array<Session>>
  /** A session's revisions, oldest first. */
  revisions(session: string): Promise<Array<Revision>>
  /**
   * Puts a session where Pi finds it. It never replaces a file.
   * Before a large download from S3 it calls `ask`, and fails if there is none.
   */
  restore(session: string, options?: RestoreOptions | undefined | null, ask?: Ask | undefined | null): Promise<Restored>
  /** Restores the latest revision of every session, or both versions of one that diverged. */
  restoreAll(ask?: Ask | undefined | null): Promise<Restoration>
  /** A file in which Pi can resume a session, which is first restored or brought up to date. */
  fileToResume(session: string, ask?: Ask | undefined | null): Promise<string>
  /** A shell command that resumes a session in its own agent. It is restored first if need be. */
  resumeCommand(session: string, ask?: Ask | undefined | null): Promise<string>
  /** Deletes a session's files after a verified checkpoint, unless one is `open`. Gives their paths. */
  delete(session: string, open?: string | undefined | null): Promise<Array<string>>
  /** Re-hashes the whole archive, and with `repair` fixes what it can. */
  verify(repair?: boolean | undefined | null, ask?: Ask | undefined | null): Promise<Verification>
  /** Turns the catalogs in the Git worktree around `folder` on or off. Gives its settings file. */
  setGitCatalog(folder: string, enabled: boolean): Promise<string>
  /**
   * Summarises the branch up to `leaf`, except what `cut` keeps. Gives null if `cut` keeps it all.
   * A file is archived first, and is not changed.
   */
  compact(session: string, cut?: Cut | undefined | null, leaf?: string | undefined | null): Promise<Compaction | null>
  /** The brief from which Pi can carry on a session in the folder `cwd`, by default the session's own. */
  handoff(session: string, cwd?: string | undefined | null, ask?: Ask | undefined | null): Promise<Handoff>
  /** Reads the settings to find the archive. */
  static open(options?: OpenOptions | undefined | null): Promise<Hoarder>
  /** The archive's folder. */
  get root(): string
  /** The user's settings file, which need not exist. */
  get settingsFile(): string
  /**
   * Cancels every call that is still running, and fails all later ones, so that none of them
   * keeps the process alive. A live session can still make its last checkpoint.
   */
  close(): void
  /**
   * Archives a session as Pi writes it, and all other sessions once, in the background.
   * It does not keep the process alive, and whatever `onEvent` throws is dropped.
   */
  follow(following: Following, onEvent: (event: LiveEvent) => void): LiveSession
  /** Learns from a session as it is archived. */
  learn(session: string): Promise<Learning>
  /** The best memories of the project that a folder belongs to, or with an empty query the latest. */
  recall(query: string, project: string, limit: number): Promise<Array<Memory>>
  /** Permanently forgets the memory with this hash, or those of the session `SOURCE:ID`. */
  forget(target: string): Promise<Forgetting>
  /** How much is remembered, in all and in the project that a folder belongs to. */
  memoryStatus(project?: string | undefined | null): Promise<MemoryStatus>
  /** Runs the wizard that selects a bucket. Gives null if the user cancels. */
  selectS3(ask: Ask, liveFile?: string | undefined | null): Promise<Setup | null>
  /** Agrees to upload the sessions of `sources` to the configured bucket, or takes that back. */
  allowUploads(sources: Array<string>, allow: boolean): Promise<ConsentChange>
  /** The names of the supported agents. */
  providers(): Array<string>
  /** Selects local storage. Queued and running uploads end, in every process. */
  selectLocal(): Promise<void>
  /** Uploads every archived revision that the bucket lacks, except those of sources that stay local. */
  upload(): Promise<Upload>
  /** Brings every session in the bucket into the archive, and learns from all sessions. */
  pull(): Promise<Pull>
  /**
   * Removes the local objects that are safely in the bucket, if `ask` agrees to the preview.
   * Without `ask`, it gives only the preview.
   */
  prune(ask?: Ask | undefined | null): Promise<Prune>
  /** Searches, for a person. */
  search(search: Search): Promise<Found>
  /** The one session that `name` matches among those begun in the folder `cwd`. */
  sessionInFolder(name: string, cwd: string): Promise<Hit>
  /** The prompt and the answer around an entry. */
  round(session: string, entry: string): Promise<Round>
  /** The totals of the project that a folder belongs to, or of all. */
  stats(project?: string | undefined | null): Promise<Stats>
  /** A tool's answer, with only what a model may see. */
  answer(call: ToolCall): Promise<ToolAnswer>
  /** The top sessions for a topic, and a prompt that asks a model to rank them. */
  reranking(topic: string): Promise<Reranking>
  /** The candidates that the model chose in its answer to that prompt. */
  readRanking(answer: string, candidates: number): Array<Ranked>
}

/** Archives one session as it changes. */
export declare class LiveSession {
  /** Says that the file may have changed. Changes are also found without this, within a second. */
  touch(): void
  /** Asks for a checkpoint now, without waiting for it. */
  save(): void
  /** Makes a checkpoint now. Gives null if the session has no file yet. */
  sync(): Promise<Checkpoint | null>
  /** Archives and indexes what has just been said, so that a search finds it. */
  refresh(): Promise<void>
  /** Uploads this session's revisions now. Gives null if the settings allow no upload. */
  upload(): Promise<Upload | null>
  status(): Promise<LiveStatus>
  /** Makes a last checkpoint and upload, which are cancelled at the shutdown timeout, and stops all work. */
  close(): Promise<void>
}

/** Puts a question to the user. */
export type Ask = ((arg: Question) => Promise<string | undefined | null>)

/** What to keep out of the summary. The first field that is set applies. The default is 20,000 tokens. */
export interface Cut {
  /** This entry and all after it. */
  before?: string
  /** This many of the user's last turns. */
  keepTurns?: number
  /** About this many tokens. */
  keepTokens?: number
}

/** The shell command that prints a whole entry. An id that cannot be quoted becomes a placeholder. */
export declare function entryCommand(session: string, entry: string): string

/** The session that Pi has open. */
export interface Following {
  /** Its file, which need not exist yet. A session that is not persisted has none. */
  file?: string
  cwd: string
  /** Whether Pi trusts the project in this run. */
  trusted: boolean
}

/** Where the archive and the sessions are. What is left out is found as Pi finds it. */
export interface OpenOptions {
  /** Environment variables to use instead of the process's. */
  env?: Record<string, string>
  /** The folder at which relative paths start. */
  cwd?: string
  /** A session folder that overrides Pi's settings. */
  sessionDir?: string
}

/** Something to put to the user. An answer of `undefined`, or a throw, cancels. */
export type Question =
  | { type: 'choose'; text: string; options: Array<string> }
  | { type: 'ask'; text: string; usual?: string }
  | { type: 'confirm'; text: string }
  | { type: 'tell'; text: string }

/** The extensions that Hoarder replaces and that are still installed. It reads a few small files on this thread. */
export declare function replacedTools(options: OpenOptions): Array<string>

export interface RestoreOptions {
  /** By default, the last revision that Pi can open. */
  revision?: number
  /** Write into this folder, instead of the one where Pi finds the session. */
  to?: string
  /** The working folder in which to resume the session, instead of its own. */
  cwd?: string
  /** Restore the intact parts of a damaged session. */
  partial?: boolean
}

/** What to look for, and where. An empty query lists the latest sessions. */
export interface Search {
  query: string
  /** Treat the query as FTS5 syntax if it is valid, and otherwise as plain text. */
  syntax?: boolean
  /** Give each session once. */
  sessions?: boolean
  byDate?: boolean
  /** Leave out tool arguments, tool results and sidecars. */
  conversationOnly?: boolean
  /** Only sessions begun in exactly this folder. */
  cwd?: string
  /** Only the project that contains this folder. */
  project?: string
  /** Only this session. */
  session?: string
  /** Leave out extra roots. */
  ownOnly?: boolean
  limit: number
  /** `false` matches only words, even if semantic search is on. */
  semantic?: boolean
  /** The user is still typing: it does not wait for the index or re-rank, and the next such search cancels it. */
  typing?: boolean
}

/** The names of those tools. */
export declare function toolNames(options: OpenOptions): Array<string>

/** The tools that the agent is to be given. It reads a few small files on this thread. */
export declare function tools(options: OpenOptions): Array<Tool>

/** The addon's version. A host keeps an addon loaded even after its file has been replaced. */
export declare function version(): string

export interface Affected {
  id: string
  provider: string
  revisions: Array<number>
  sidecar: boolean
}

/** An amount to upload. */
export interface Backlog {
  /** How many sessions. */
  sessions: number
  /** How many revisions. */
  revisions: number
  /** The stored size of their objects and records, in bytes. */
  bytes: number
}

/** What was downloaded from the bucket and found intact. */
export interface BucketAudit {
  /** How many objects. */
  objects: number
  /** How many records of revisions, notes and tombstones. */
  records: number
  /** How many revisions here have not been uploaded. */
  waiting: number
  /** How many revisions in the bucket are not here, and so were not checked. */
  foreign: number
}

/** What happened to one file. */
export interface Checkpoint {
  path: string
  outcome: 'archived' | 'unchanged' | 'skipped'
  /** The revision that holds the file's bytes, unless it was skipped. */
  revision?: number
  /** Why it was skipped. */
  reason?: string
  warnings: Array<string>
}

export interface Compaction {
  summary: string
  /** Missing if nothing is kept. */
  firstKeptEntryId?: string
  entries: number
  /** The summary's estimated size. */
  tokens: number
  tokensBefore: number
  /** The same as `firstKeptEntryId`. */
  firstKept?: string
}

/** The state of the bucket after some sources were allowed or denied. */
export interface ConsentChange {
  storageTarget: string
  s3: TargetDraft
  /** All sources whose sessions may now be uploaded to it. */
  sources: Array<string>
  /** The effects of the change, in sentences. */
  lines: Array<string>
}

export interface Damage {
  object?: string
  message: string
  affects: Array<Affected>
  /** The ids of the sessions that it affects. */
  sessions: Array<string>
}

/** Attempts that have failed one after another. */
export interface Failure {
  path: string
  message: string
  since: string
  lastAt: string
  attempts: number
}

/** An error, and what to do about it. */
export interface Fault {
  message: string
  hint?: string
}

export interface FileMessage {
  path: string
  message: string
}

export interface Forgetting {
  /** The memories that got a tombstone. */
  hashes: Array<string>
  sessionId?: string
  kept: number
  /** What happened, in words. */
  text: string
}

export interface Found {
  hits: Array<Hit>
  more: boolean
  /** The index is still being built. */
  incomplete: boolean
  /** A sentence about what semantic search could not look at. */
  semanticGap?: string
}

/** A cost in dollars. */
export interface Group {
  sessions: number
  messages: number
  totalTokens?: number
  /** The recorded cost, and the list price of the tokens that have none. */
  totalCost?: number
  /** The agents' own estimates. */
  recordedCost?: number
  /** The list price of the tokens that have no recorded cost. */
  listCost?: number
  /** The tokens that have neither, and are missing from `totalCost`. */
  unpricedTokens: number
  usage: Usage
  summaryUsage: Usage
  name?: string
}

export interface Handoff {
  /** The brief, in Markdown. */
  text: string
  /** The folder on this machine in which to go on. */
  folder?: string
  /** The program and arguments that start the chosen agent on the brief. */
  command?: Array<string>
}

/** An entry that matches. In a list of the latest sessions, it is a session with no entry. */
export interface Hit {
  sessionId: string
  entryId?: string
  /** The snippet in pieces, of which every second one matches. */
  snippet: Array<string>
  /** The start and end of each match, in characters. */
  highlights?: Array<Array<number>>
  match?: string
  in?: 'conversation' | 'output' | 'sidecar' | 'reasoning' | 'other'
  /** What to call the speaker. For a tool's result, it is the tool's name. */
  role?: string
  tool?: string
  timestamp?: string
  standing?: 'active' | 'abandoned' | 'lost' | 'replaced'
  provider: string
  project?: string
  title?: string
  /** The id of the session that it was forked from, or whose subagent it is. */
  parentId?: string
  subagent: boolean
  /** For a subagent, the session that lists show it under. */
  under?: Under
  file?: string
  /** The label of the extra root that it came from. */
  root?: string
  /** The same as `sessionId`. */
  id: string
  /** A name that matches only this session. */
  handle: string
  /** When the entry was written, or with no entry, when the session last was. */
  at?: string
  speaker?: 'person' | 'command' | 'model' | 'tool' | 'agent' | 'software' | 'system'
  /** It has only some of the words. */
  partial: boolean
  /** It has a similar meaning, and some of the words or none. */
  byMeaning: boolean
  /** It is not on the branch that its agent resumes. */
  abandoned: boolean
}

export interface Import {
  archive: string
  archived: number
  unchanged: number
  skipped: number
  failed: number
  addedBytes: number
  addedSidecars: number
  revisions: Array<NewRevision>
  skips: Array<FileMessage>
  warnings: Array<FileMessage>
  index: Index
  projectFailures: Array<string>
  /** The files that could not be archived, and why. */
  failures: Array<string>
  checkpoints: Array<Checkpoint>
}

/** What is known about other machines' uploads. */
export interface Incoming {
  /** Whether a sync and the background work bring them in. */
  automatic: boolean
  /** When they were last brought in. */
  pulledAt?: string
  /** The size of a download that waits for the user to agree to it. */
  waitingBytes?: number
  failure?: Failure
}

export interface Index {
  sessions: number
  kept: number
  problems: Array<IndexProblem>
  unread: Array<SessionMessage>
  failure?: string
}

export interface IndexProblem {
  id: string
  line: number
  message: string
}

/** An encrypted bucket's recovery key. */
export interface Key {
  file: string
  /** Whether the user has confirmed that it is saved elsewhere. */
  saved: boolean
  /** What the user should do about it. */
  advice?: string
}

/** Damage that has been found and not repaired. */
export interface KnownDamage {
  /** The session that it affects, if it affects one. */
  id?: string
  message: string
  hint: string
  command: string
}

export interface Learning {
  sessions: number
  memories: number
  /** How many of the memories had not been learned before. */
  new: number
  skipped: number
  failures: Array<SessionMessage>
  /** The same as `new`. */
  added: number
}

/** Something to show: a new state, a few words on what is damaged, or a message that is sent once. */
export type LiveEvent =
  | { type: 'state'; state: 'current' | 'pending' | 'running' | 'failed' | 'off' }
  | { type: 'damage'; text?: string }
  | { type: 'message'; level: 'info' | 'warning' | 'error'; text: string }

/** The state of a live session and its archive. */
export interface LiveStatus {
  state: 'current' | 'pending' | 'running' | 'failed' | 'off'
  /** Why the session's archiving is off or failing. */
  reason?: string
  file?: string
  /** The session as archived, once it is. */
  session?: Session
  storedBytes: number
  uncapturedSidecars: number
  gitCatalogs: 'on' | 'off' | 'unconfirmed'
  archive: string
  log: string
  /** Another archive, in the folder that pi-session-hoarder always used. */
  oldArchive?: string
  sessions: number
  /** The state of the bucket, if one is configured. */
  replica?: Replica
  /** The session's latest revision that is in the bucket. */
  uploadedRevision?: number
  sweep: Sweep
  /** What is missing or known to be damaged in the whole archive. */
  damage: Array<KnownDamage>
  /** Every session that was here at this time has been verified since. */
  verifiedAt?: string
  /** The files and folders that could not be archived, longest failing first. */
  failures: Array<Failure>
  /** The latest failure, even if a checkpoint has since succeeded. */
  lastFailure?: Failure
  settingsProblems: Array<string>
}

export interface Memory {
  hash: string
  type: 'decision' | 'preference' | 'fact' | 'procedure' | 'episode'
  text: string
  speaker: 'user' | 'assistant' | 'summary'
  note: boolean
  /** It is no memory, but a sentence of the user's that recall gives when no memory fits. */
  fallback: boolean
  provider?: string
  sessionId?: string
  entryId?: string
  timestamp?: string
  project?: string
  /** The same as `type`. */
  kind: string
}

export interface MemoryStatus {
  memories: number
  byType: Record<string, number>
  inProject?: number
  notes: number
  forgotten: number
  sessions: number
  learned: number
  behind: number
  indexing: boolean
  unread: Array<SessionMessage>
  damaged: Array<string>
  /** The status in words. Each line is a label and its text. */
  lines: Array<Array<string>>
  /** What cannot be read. */
  faults: Array<string>
}

export interface NewRevision {
  path: string
  id: string
  provider: string
  revision: number
  addedBytes: number
}

export interface Prune {
  /** Whether anything was done. If not, the numbers are those of the preview. */
  pruned: boolean
  objects: number
  bytes: number
  /** What the bucket turned out to lack. The next sync uploads it again. */
  requeued: Array<string>
  /** Why some objects were kept although the bucket has them. */
  kept: Array<string>
  target: string
}

export interface Pull {
  /** How many sessions the bucket has. */
  found: number
  sessions: number
  /** How many revisions were new here. */
  revisions: number
  objects: number
  bytes: number
  /** How many notes and tombstones were new here. */
  memoryRecords: number
  /** How many new memories were learned from the sessions. */
  learned: number
  purged: number
  failures: Array<string>
  unreadable: Array<Fault>
}

/** A candidate that the model chose. */
export interface Ranked {
  place: number
  reason: string
}

/** The state of the configured bucket. */
export interface Replica {
  /** Its address, as `s3://bucket/prefix`. */
  target: string
  /** The sources whose sessions may be uploaded to it. */
  sources: Array<string>
  /** The other sources that have sessions which it lacks. */
  local: Array<string>
  /** What will be uploaded in the background. */
  waiting: Backlog
  /** What is uploaded only after the user confirms the target. */
  unconfirmed: Backlog
  /** How many notes and tombstones the bucket lacks. */
  memoryRecords: number
  withheld: number
  /** When the bucket was last compared with the receipts. */
  checkedAt?: string
  failure?: Failure
  /** The recovery key, if the bucket is encrypted. */
  key?: Key
  incoming: Incoming
  targetId: string
  selected: boolean
}

export interface Reranking {
  candidates: Array<Hit>
  /** What to ask the model. */
  prompt: string
}

export interface Restoration {
  /** One file for each session, or one for each version of a session that diverged. */
  restored: Array<Restored>
  /** The sessions that could not be restored, and why. */
  failures: Array<string>
}

export interface Restored {
  id: string
  provider: string
  revision: number
  path: string
  placement: 'written' | 'beside' | 'appended' | 'present'
  sidecars: Array<string>
  ancestors: Array<string>
  folder?: string
  /** What to know or do before resuming it. */
  advice: Array<string>
  /** What could not be restored. */
  gaps: Array<string>
  /** Other revisions that hold something this one lacks. */
  notices: Array<string>
  /** Whether its agent can open the file. */
  openable: boolean
  /** What was done, in one sentence. */
  summary: string
}

export interface Revision {
  revision: number
  digest: string
  bytes: number
  change: string
  parent?: number
  /** Its agent cannot open it. */
  headerless: boolean
  modifiedAt: string
  capturedAt: string
  addedSidecars: Array<Sidecar>
}

/** The prompt and the answer around an entry. */
export interface Round {
  prompt?: string
  answer?: string
  /** The entry's own text. */
  text: string
  /** The round's last message. In an old linear file Pi gives it a new id, so find it by `lastAt`. */
  lastId: string
  lastAt?: string
  lastRole?: string
}

/** One session, at the revision that a plain restore gives. */
export interface Session {
  id: string
  provider: string
  project?: string
  /** The machine that it came from, if not this one. */
  machine?: string
  /** Missing if the session has no title, or is not indexed yet. */
  title?: string
  messages?: number
  estimatedCost?: number
  /** The recorded cost, and the list price of the tokens that have none. */
  totalCost?: number
  /** The agents' own estimates. */
  recordedCost?: number
  /** The list price of the tokens that have no recorded cost. */
  listCost?: number
  /** The tokens that have neither, and are missing from `totalCost`. */
  unpricedTokens: number
  /** `totalCost` together with that of its subagents. */
  costWithSubagents?: number
  /** The id of the session that it was forked from, or whose subagent it is. */
  parentId?: string
  /** Another agent started it. */
  subagent: boolean
  repositoryId: string
  file?: string
  startedAt?: string
  modifiedAt: string
  lastEntryAt?: string
  revision: number
  revisions: number
  bytes: number
  sidecars: number
  /** Other revisions that hold something this one lacks. */
  notices: Array<string>
  /** A name that matches only this session, even if another project has the same id. */
  handle: string
}

export interface SessionMessage {
  id: string
  message: string
}

/** The bucket that is now selected. */
export interface Setup {
  storageTarget: string
  s3: TargetDraft
  /** Whether a test upload to it was verified. */
  tested: boolean
  /** The sources whose sessions are uploaded to it. */
  sources: Array<string>
  /** The recovery key, if the bucket is encrypted. */
  key?: Key
  target: string
  /** A sentence for each source that stays local. */
  local: Array<string>
}

export interface Sidecar {
  name?: string
  entryId?: string
  line?: number
  digest: string
  bytes: number
}

/** A cost in dollars. */
export interface Stats {
  sessions: number
  messages: number
  totalTokens?: number
  /** The recorded cost, and the list price of the tokens that have none. */
  totalCost?: number
  /** The agents' own estimates. */
  recordedCost?: number
  /** The list price of the tokens that have no recorded cost. */
  listCost?: number
  /** The tokens that have neither, and are missing from `totalCost`. */
  unpricedTokens: number
  usage: Usage
  summaryUsage: Usage
  costIsEstimate: boolean
  groups: Array<Group>
  /** The models that have tokens with no price, most first. */
  unpricedModels: Array<Unpriced>
  /** The day of the table of list prices. */
  pricesDate: string
  sessionBytes: number
  archiveBytes: number
  indexBytes: number
  incomplete: boolean
  /** The same as `totalTokens`. */
  tokens?: number
  /** The same as `totalCost`. */
  cost?: number
}

/** How far the archiving of the other sessions has got. */
export type Sweep =
  | { type: 'idle' }
  | { type: 'elsewhere' }
  | { type: 'running'; done: number; total: number }
  | { type: 'done' }
  | { type: 'failed'; reason: string }

/** A bucket's settings as entered so far, not yet validated. */
export interface TargetDraft {
  targetId?: string
  bucket?: string
  region?: string
  prefix?: string
  endpoint?: string
  profile?: string
  forcePathStyle?: boolean
  keyFile?: string
}

/** A tool for an agent. It serialises as its definition, with the schema as `parameters`. */
export interface Tool {
  /** The name that the model calls. */
  name: string
  /** The group name that switches the tool off in `disabledTools`. */
  group: 'search' | 'history' | 'sessions' | 'compaction' | 'memory'
  /** What the model is told about the tool. */
  description: string
  /** A line for the system prompt's list of tools. */
  snippet?: string
  /** A line for the system prompt's guidelines. */
  guideline?: string
  /** The JSON Schema of its arguments. */
  parameters: Record<string, unknown>
}

/** What a tool gives back. */
export interface ToolAnswer {
  /** What the model reads. */
  text: string
  /** The quoted history alone. */
  body: string
  /** A few words for the person who watches. */
  summary: string
  /** There is another page. */
  more: boolean
}

/** One call of a tool, from the session in `file` that stands at the entry `leaf`. */
export interface ToolCall {
  tool: 'search_archive' | 'search_sessions' | 'goose_search' | 'goose_grep' | 'goose_get' | 'goose_sessions' | 'goose_compact' | 'goose_recall' | 'goose_remember' | 'goose_forget' | 'goose_memory_status' | 'blame'
  cwd: string
  file?: string
  leaf?: string
  query?: string
  allProjects?: boolean
  since?: string
  until?: string
  page?: number
  session?: string
  provider?: string
  scope?: string
  pattern?: string
  ids?: Array<string>
  action?: string
  keep?: number
  type?: string
  text?: string
  hash?: string
  target?: string
}

/** The session that a subagent is folded under. */
export interface Under {
  sessionId: string
  title?: string
  /** A name that matches only this session. */
  handle: string
}

export interface Unpriced {
  model?: string
  tokens: number
}

export interface Upload {
  sessions: number
  revisions: number
  bytes: number
  withheld: number
  memoryRecords: number
  failures: Array<string>
  /** A sentence for each source that has sessions which stay local. */
  local: Array<string>
}

/** Tokens and cost. What an agent did not record is `None`, which is not the same as zero. */
export interface Usage {
  /** Input tokens, not counting those read from a cache. */
  input?: number
  /** Output tokens, reasoning included. */
  output?: number
  /** Tokens read from a cache. */
  cacheRead?: number
  /** Tokens written to a cache. */
  cacheWrite?: number
  /** The part of the output that was reasoning. */
  reasoning?: number
  /** The agent's estimate in dollars, from the rates that it was configured with. */
  cost?: number
}

export interface Verification {
  /** Whether everything was checked and found intact. */
  ok: boolean
  sessions: number
  revisions: number
  objects: number
  bytes: number
  /** Objects that are only in S3, and so were not checked. */
  remoteObjects: number
  unnamedObjects: number
  bucket?: BucketAudit
  damage: Array<Damage>
  repaired: Array<Damage>
  /** What could not be checked. */
  unchecked: Array<string>
  /** The result in one sentence, with what to do next. */
  verdict: string
}
