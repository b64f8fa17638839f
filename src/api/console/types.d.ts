// What the console's routes give, as /openapi.json describes it, and the shapes that its modules share.

type Child = Node | string | false | null | undefined | Child[];
type Query = Record<string, string | null | undefined>;
type Tone = "good" | "busy" | "warn" | "bad" | "plain";
type Refresh = () => Promise<void>;

interface Route {
  page: string;
  id: string;
  query: Record<string, string>;
}

interface View {
  node: HTMLElement;
  /** Called for each address that the view stands for. */
  show(route: Route): Promise<unknown>;
}

interface Page<T> {
  data: T[];
  has_more: boolean;
  next_cursor: string | null;
}

interface Named {
  id: string;
  name: string | null;
}

interface FileLink {
  name: string;
  size: number;
  url: string;
}

interface Control {
  name: string | null;
  label: string;
  action: string;
  question: string | null;
}

interface Approval {
  id: string;
  conversation: Named;
  requester: Named;
  tool_name: string;
  text: string;
  expires_at: string | null;
  buttons: Control[];
}

interface Pairing {
  code: string;
  person: Named;
  expires_at: string;
}

interface Parked {
  conversation: Named;
  position: number;
  created_at: string;
  text: string;
  reason: string;
}

interface LastError {
  text: string;
  at: string;
}

interface ChannelHealth {
  id: string;
  kind: string;
  ready: boolean;
  standing_by: boolean;
  last_heard: string | null;
  problem: string | null;
  last_error: LastError | null;
  admins: string[];
  allow: string[];
  groups: string[];
}

interface GatewayHealth {
  id: string;
  kind: string;
  agent: string;
  working: boolean | null;
  last_error: LastError | null;
}

interface Overview {
  version: string;
  agent: string;
  queued_turns: number;
  owed_replies: number;
  parked_replies: number;
  channels: ChannelHealth[];
  gateways: GatewayHealth[];
  approvals: Approval[];
  pairings: Pairing[];
  parked: Parked[];
}

interface TurnError extends LastError {
  conversation: Named;
  gateway: string;
  code: string;
}

interface Day {
  date: string;
  tokens: number;
  cost: number;
  goals_set: number;
  goals_met: number;
  errors: number;
}

type GoalGroup = "working" | "needs_user" | "stopped" | "met" | "cleared";

interface GoalSummary {
  id: string;
  objective: string;
  state: string;
  group: GoalGroup;
  state_text: string;
  owner: Named;
  items_met: number;
  items: number;
  seconds: number;
  tokens: number;
  cost: number;
  created_at: string;
  updated_at: string;
}

interface GoalList extends Page<GoalSummary> {
  counts: Record<GoalGroup, number>;
}

interface GoalItem {
  text: string;
  met: boolean;
  evidence: string | null;
  reason: string | null;
  output: string | null;
}

interface GoalCard extends GoalSummary {
  criteria: GoalItem[];
  notes: string[];
  latest: string | null;
  waiting_until: string | null;
  continuations: number;
  max_continuations: number;
  unattended: boolean;
}

interface Moment {
  at: string;
  kind: "set" | "moved" | "judged" | "amended" | "remarked";
  state_text: string;
  by: string | null;
  score: number[] | null;
  lines: string[];
}

interface ChangedFile {
  path: string;
  added: number;
  removed: number;
  is_new: boolean;
}

interface GoalDetails {
  goal: GoalCard;
  goal_buttons: Control[];
  approvals: Approval[];
  conversation: Named;
  thread: string;
  files: FileLink[];
  changes: ChangedFile[];
  changed_files: number;
  timeline: Moment[];
}

interface Standing {
  paired: boolean;
  admin: boolean;
}

interface Person extends Named {
  handle: string | null;
  channel: string;
  grounds: "token" | "listed_admin" | "made_admin" | "listed" | "paired" | "open_group" | "stranger";
  standing: Standing;
  tokens: number;
  cost: number;
}

interface Grant {
  id: string;
  conversation: Named;
  tool: string | null;
  site: string | null;
  approves: boolean;
  giver: Named | null;
  holder: Named | null;
  given_at: string;
}

interface PersonDetails extends Person {
  private_chat: string | null;
  grants: Grant[];
}

interface Chat extends Named {
  channel: string;
  is_group: boolean;
  title: string;
  session: string | null;
  updated_at: string;
  running: boolean;
  waiting: boolean;
  goal: GoalSummary | null;
}

interface ChatDetails extends Chat {
  thread: string | null;
  revision: string;
  queued: string[];
  goal: GoalCard | null;
  goal_buttons: Control[];
  approvals: Approval[];
  tokens: number;
  cost: number;
  audited: boolean;
}

interface Thread {
  id: string;
  title: string;
  gateway: string;
  messages: number;
  created_at: string;
}

type Piece = string | { tag: string; children: Piece[]; href?: string; start?: number; align?: string };

interface Line {
  id: string;
  kind: "user" | "answer" | "continuation" | "tool_call" | "tool_result" | "tool_error" | "notice" | "error";
  created_at: string;
  text: string;
  markdown: Piece[] | null;
  tool: string | null;
  buttons: Control[];
  files: FileLink[];
}

interface Upload {
  id: string;
  name: string;
}

interface SessionEvent {
  type: string;
  id?: number;
  content?: string;
  answer?: boolean;
}

interface Chain {
  id: string;
  conversation: string;
}

interface AuditRecord extends Partial<Record<string, unknown>> {
  seq: number;
  event: string;
  start_time: string;
  text: string;
  actor_name?: string;
}

interface Match {
  id: string;
  conversation: Named;
  thread: string;
  created_at: string;
  excerpt: string;
}

interface Schedule {
  id: string;
  conversation: string;
  runs_in: string;
  owner: string;
  owner_name: string;
  kind: string;
  task: string;
  at: string | null;
  cron: string | null;
  every_seconds: number | null;
  timezone: string;
  state: "proposed" | "active" | "paused" | "ended";
  running: boolean;
  next_run_at: string | null;
  last_run_at: string | null;
  last_outcome: string | null;
  last_error: string | null;
}

interface Memory {
  id: string;
  fact: string;
  chat: string;
  author: string;
  author_name: string;
  created_at: string;
}
