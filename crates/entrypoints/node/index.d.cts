// Generated from the Rust source by `npm run types`.

/** A handle on one archive. A `session` is an id, a unique start or end of one, or a file's path. */
export declare class Hoarder {
  /** Archives one session file as it is now. */
  checkpoint(path: string): Promise<Checkpoint>
  /** Archives the sessions of Pi, or of the agents in the setting `sources`, or the given files and folders. */
  import(paths?: Array<string> | undefined | null): Promise<Import>
  /** The archived sessions, last written first. */
  sessions(): Promise<Array<Session>>
  /** The archived sessions of which no file is left, last written first. */
  lostSessions(): Promise<Array<Session>>
  /** A session's revisions, oldest first. */
  revisions(session: string): Promise<Array<Revision>>
  /**
   * Puts a session where Pi finds it. It never replaces a file.
   * A large download from S3 is first put to `ask`, and fails without it.
   */
  restore(session: string, options?: RestoreOptions | undefined | null, ask?: (question: Question) => Promise<string | undefined>): Promise<Restored>
  /** Restores the end of every line of history of every session, in the same way. */
  restoreAll(ask?: (question: Question) => Promise<string | undefined>): Promise<Restoration>
  /** A file in which Pi can resume a session, which is first restored or brought up to date. */
  fileToResume(session: string, ask?: (question: Question) => Promise<string | undefined>): Promise<string>
  /** A shell command that resumes a session in its own agent. It is restored first if need be. */
  resumeCommand(session: string, ask?: (question: Question) => Promise<string | undefined>): Promise<string>
  /** Deletes a session's files after a verified checkpoint, unless one is `open`. Gives their paths. */
  delete(session: string, open?: string | undefined | null): Promise<Array<string>>
  /** Re-hashes the whole archive, and with `repair` heals what still has a source. */
  verify(repair?: boolean | undefined | null, ask?: (question: Question) => Promise<string | undefined>): Promise<Verification>
  /** Turns the catalogs in the Git worktree around `folder` on or off. Gives its settings file. */
  setGitCatalog(folder: string, enabled: boolean): Promise<string>
  /**
   * Summarises the branch up to `leaf`, less what `cut` keeps. Gives null if nothing is before that.
   * A file is archived first, and is not changed.
   */
  compact(session: string, cut?: Cut | undefined | null, leaf?: string | undefined | null): Promise<Compaction | null>
  /** A tool's answer, with only what a model may see. */
  answer(call: ToolCall): Promise<ToolAnswer>
  /** The top sessions for a topic, and the question that has a model rank them. */
  reranking(topic: string): Promise<Reranking>
  /** The candidates that the model's answer to that question names. */
  readRanking(answer: string, candidates: number): Array<Ranked>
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
   * Archives a session as Pi writes it, and sweeps up all others, in the background.
   * It does not keep the process alive, and whatever `onEvent` throws is dropped.
   */
  follow(following: Following, onEvent: (event: LiveEvent) => void): LiveSession
  /** Learns from a session as it is archived. */
  learn(session: string): Promise<Learning>
  /** The best memories of the project that a folder belongs to, or with an empty query the latest. */
  recall(query: string, project: string, limit: number): Promise<Array<Memory>>
  /** Forgets for good the memory with this hash, or those of the session `provider:id`. */
  forget(target: string): Promise<Forgetting>
  /** How much is remembered, in all and in the project that a folder belongs to. */
  memoryStatus(project?: string | undefined | null): Promise<MemoryStatus>
  /** Runs the wizard that selects a bucket. Gives null if the user cancels. */
  selectS3(ask: (question: Question) => Promise<string | undefined>, liveFile?: string | undefined | null): Promise<Setup | null>
  /** Agrees to upload the sessions of `sources` to the configured bucket, or takes that back. */
  allowUploads(sources: Array<string>, allow: boolean): Promise<ConsentChange>
  /** The names of the supported agents. */
  providers(): Array<string>
  /** Selects local storage. Queued and running uploads end, in every process. */
  selectLocal(): Promise<void>
  /** Uploads every archived revision that the bucket lacks, but for the sources that stay local. */
  upload(): Promise<Upload>
  /** Brings every session in the bucket into the archive, and learns from all sessions. */
  pull(): Promise<Pull>
  /**
   * Frees the local objects that the bucket is shown to hold, if `ask` agrees to the preview.
   * Without `ask`, it gives only the preview.
   */
  prune(ask?: (question: Question) => Promise<string | undefined>): Promise<Prune>
  /** Searches, for a person. */
  search(search: Search): Promise<Found>
  round(session: string, entry: string): Promise<Round>
  /** The totals of the project that a folder belongs to, or of all. */
  stats(project?: string | undefined | null): Promise<Stats>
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

export interface Backlog {
  sessions: number
  bytes: number
}

/** What became of one file. */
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
  /** Without it, nothing is kept. */
  firstKept?: string
  /** The summary's estimated size. */
  tokens: number
}

/** How the bucket stands after some sources were allowed or denied. */
export interface ConsentChange {
  /** All sources whose sessions may go to it now. */
  sources: Array<string>
  /** What follows from the change, in sentences. */
  lines: Array<string>
}

/** What stays as it is. The first field that is given counts; with none, it is 20,000 tokens. */
export interface Cut {
  /** This entry and all after it. */
  before?: string
  /** The last turns of the user's. */
  keepTurns?: number
  /** About this many tokens. */
  keepTokens?: number
}

export interface Damage {
  message: string
  /** The ids of the sessions that it affects. */
  sessions: Array<string>
}

/** An unbroken run of failed attempts. */
export interface Failure {
  path: string
  message: string
  since: string
  lastAt: string
  attempts: number
}

/** The session that Pi has open. */
export interface Following {
  /** Its file, which need not exist yet. A session that is not persisted has none. */
  file?: string
  cwd: string
  /** Whether Pi trusts the project in this run. */
  trusted: boolean
}

export interface Forgetting {
  /** Those that got a tombstone. */
  hashes: Array<string>
  /** What happened, in words. */
  text: string
}

export interface Found {
  hits: Array<Hit>
  more: boolean
  /** The index is still being built. */
  incomplete: boolean
}

export interface Hit {
  id: string
  /** A name that matches only this session. */
  handle: string
  /** Its agent. */
  provider: string
  title?: string
  project?: string
  /** The label of the extra root that it came from. */
  root?: string
  file?: string
  /** When the entry was written, or for a listed session its last one. */
  at?: string
  entryId?: string
  speaker?: 'person' | 'command' | 'model' | 'tool' | 'agent' | 'software' | 'system'
  /** What to call the speaker. For a tool's result, it is the tool's name. */
  role?: string
  /** The snippet in pieces, of which every second one matches. */
  snippet: Array<string>
  /** It has only some of the words. */
  partial: boolean
  /** It is not on the branch that Pi resumes. */
  abandoned: boolean
}

export interface Import {
  checkpoints: Array<Checkpoint>
  /** Why each file that could not be archived was not. */
  failures: Array<string>
}

/** Something damaged that has not been mended. */
export interface KnownDamage {
  /** The session that it affects, if it affects one. */
  id?: string
  message: string
  hint: string
}

export interface Learning {
  memories: number
  /** How many of them the session did not hold before. */
  added: number
}

/** Something to show: a new state, a few words on what is damaged, or a message that comes only once. */
export type LiveEvent =
  | { type: 'state'; state: 'current' | 'pending' | 'running' | 'failed' | 'off' }
  | { type: 'damage'; text?: string }
  | { type: 'message'; level: 'info' | 'warning' | 'error'; text: string }

/** How a live session and its archive stand. */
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
  /** An archive that pi-session-hoarder left at its fixed place. */
  oldArchive?: string
  sessions: number
  /** How the bucket stands, if one is configured. */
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
  kind: string
  text: string
}

export interface MemoryStatus {
  memories: number
  notes: number
  forgotten: number
  /** These and the rest in words, each as a label and its text. */
  lines: Array<Array<string>>
  /** What cannot be read. */
  faults: Array<string>
}

/** Where the archive and the sessions are. What is left out is found as Pi finds it. */
export interface OpenOptions {
  /** Environment variables to go by, in place of the process's. */
  env?: Record<string, string>
  /** The folder at which relative paths start. */
  cwd?: string
  /** A session folder that overrides Pi's settings. */
  sessionDir?: string
}

export interface Prune {
  /** Whether it was carried out. If not, the numbers are those of the preview. */
  pruned: boolean
  target: string
  objects: number
  bytes: number
  /** What the bucket turned out to lack, and the next sync uploads again. */
  requeued: Array<string>
  /** A sentence for each reason why objects stay although the bucket has them. */
  kept: Array<string>
}

export interface Pull {
  /** How many sessions the bucket has. */
  found: number
  /** How many revisions were new here. */
  revisions: number
  bytes: number
  /** How many notes and tombstones were new here. */
  memoryRecords: number
  /** How many new memories were learned from the sessions. */
  learned: number
  failures: Array<string>
}

/** Something to put to the user. An answer of `undefined`, or a throw, cancels. */
export type Question =
  | { type: 'choose'; text: string; options: Array<string> }
  | { type: 'ask'; text: string; usual?: string }
  | { type: 'confirm'; text: string }
  | { type: 'tell'; text: string }

/** A candidate that the model chose. */
export interface Ranked {
  place: number
  reason: string
}

/** The extensions that Hoarder replaces and that are still installed. It reads a few small files on this thread. */
export declare function replacedTools(options: OpenOptions): Array<string>

/** How the configured bucket stands. */
export interface Replica {
  /** Its address, as `s3://bucket/prefix`. */
  target: string
  targetId: string
  selected: boolean
  /** The sources whose sessions may go to it. */
  sources: Array<string>
  /** A sentence for each other source of which it lacks something. */
  local: Array<string>
  /** What goes up in the background. */
  waiting: Backlog
  /** What goes up only when the user confirms the target. */
  unconfirmed: Backlog
  /** How many notes and tombstones the bucket lacks. */
  memoryRecords: number
  failure?: Failure
  /** When the bucket was last compared with the receipts. */
  checkedAt?: string
}

export interface Reranking {
  candidates: Array<Hit>
  /** What to ask the model. */
  prompt: string
}

export interface Restoration {
  /** One file for each line of history. */
  restored: Array<Restored>
  /** Why each session that could not be restored was not. */
  failures: Array<string>
}

export interface Restored {
  id: string
  provider: string
  revision: number
  path: string
  placement: 'written' | 'beside' | 'appended' | 'present'
  /** Whether its agent can open the file. */
  openable: boolean
  sidecars: Array<string>
  /** What to know or do before it goes on. */
  advice: Array<string>
  /** What could not be restored. */
  gaps: Array<string>
  /** Other revisions that hold something this one lacks. */
  notices: Array<string>
}

export interface RestoreOptions {
  /** By default, the last revision that Pi can open. */
  revision?: number
  /** A folder to use in place of the one where Pi finds the session. */
  to?: string
  /** The folder on this machine in which the session is to go on, in place of its own. */
  cwd?: string
  /** Save what is intact of a damaged session. */
  partial?: boolean
}

export interface Revision {
  revision: number
  digest: string
  bytes: number
  capturedAt: string
  /** Pi cannot open it. */
  headerless: boolean
}

/** The round that an entry belongs to. */
export interface Round {
  prompt?: string
  answer?: string
  /** The entry's own text. */
  text: string
  /** The round's last message. In an old linear file Pi gives it another id, and its time tells. */
  lastId: string
  lastAt?: string
  lastRole?: string
}

/** What to look for, and where. An empty query lists the latest sessions. */
export interface Search {
  query: string
  /** Take the query as FTS5 syntax, if it is that. */
  syntax?: boolean
  /** Give each session once. */
  sessions?: boolean
  byDate?: boolean
  /** Leave out tool arguments, tool results and sidecars. */
  conversationOnly?: boolean
  /** Only sessions begun in exactly this folder. */
  cwd?: string
  /** Only the project that this folder belongs to. */
  project?: string
  /** Only this session. */
  session?: string
  /** Leave out extra roots. */
  ownOnly?: boolean
  limit: number
  /** The user is still typing: it does not wait for the index, and the next such search cancels it. */
  typing?: boolean
}

/** One session, at the revision that a plain restore gives. */
export interface Session {
  id: string
  /** A name that matches only this session, even if another project has the same id. */
  handle: string
  provider: string
  project?: string
  /** Absent if it has none, or the index does not have it yet. */
  title?: string
  modifiedAt: string
  revision: number
  revisions: number
  bytes: number
  sidecars: number
  /** Other revisions that hold something this one lacks. */
  notices: Array<string>
}

/** The bucket that is now selected. */
export interface Setup {
  target: string
  /** Whether a test upload to it was verified. */
  tested: boolean
  /** The sources whose sessions go to it. */
  sources: Array<string>
  /** A sentence for each source that stays local. */
  local: Array<string>
}

export interface Stats {
  sessions: number
  messages: number
  tokens?: number
  /** Pi's estimate, in dollars. */
  cost?: number
  sessionBytes: number
  archiveBytes: number
  indexBytes: number
  incomplete: boolean
}

/** How the archiving of the other sessions stands. */
export type Sweep =
  | { type: 'idle' }
  | { type: 'elsewhere' }
  | { type: 'running'; done: number; total: number }
  | { type: 'done' }
  | { type: 'failed'; reason: string }

export interface ToolAnswer {
  /** What the model reads. */
  text: string
  /** The quoted history alone. */
  body: string
  /** A few words for the person who watches. */
  summary: string
  more: boolean
}

/** One call of a tool, from the session in `file` that stands at the entry `leaf`. */
export interface ToolCall {
  tool: 'search_archive' | 'search_sessions' | 'goose_search' | 'goose_grep' | 'goose_get' | 'goose_sessions' | 'goose_recall' | 'goose_remember' | 'goose_forget' | 'goose_memory_status'
  cwd: string
  file?: string
  leaf?: string
  query?: string
  pattern?: string
  ids?: Array<string>
  allProjects?: boolean
  provider?: string
  session?: string
  scope?: string
  page?: number
  /** A type of memory. */
  type?: string
  text?: string
  hash?: string
}

/** The tools that the agent is to be given. It reads a few small files on this thread. */
export declare function toolNames(options: OpenOptions): Array<string>

export interface Upload {
  revisions: number
  bytes: number
  /** A sentence for each source of which something stays local. */
  local: Array<string>
  failures: Array<string>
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
  damage: Array<Damage>
  repaired: Array<Damage>
  /** What could not be checked. */
  unchecked: Array<string>
}

/** The addon's version. A host keeps an addon loaded even after its file has been replaced. */
export declare function version(): string
