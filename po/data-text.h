/* Written by build-aux/list-data-text.py for xgettext; never compiled. */
/* clang-format off */

/* Translators: what cannot be read of an agent. */
N_ ("Aider keeps its history in each project. Driftwood looks in the projects of other agents' sessions, in folders such as ~/src and ~/work, and three levels below each folder in extra_roots. Token counts are rounded, and only the start of a run has a time. Aider cannot resume one run: it restores all the runs of the project.")

/* Translators: what cannot be read of an agent. */
N_ ("Antigravity encrypts its older conversations; of those, only the plans and notes are shown.")

/* Translators: what cannot be read of an agent. */
N_ ("Cline stores no count of reasoning tokens, so its output counts leave them out.")

/* Translators: what cannot be read of an agent. */
N_ ("Code Puppy saves only what the model still sees, so turns that it has compacted are gone.")

/* Translators: what cannot be read of an agent. */
N_ ("Cody stores no folder, tokens or times of messages, and its command line saves nothing.")

/* Translators: what cannot be read of an agent. */
N_ ("Continue stores no times for messages. Its command line drops reasoning, and drops earlier turns when it compacts.")

/* Translators: what cannot be read of an agent. */
N_ ("Current releases keep threads on Amp's server, so only the threads that older releases saved on this computer are shown.")

/* Translators: what cannot be read of an agent. */
N_ ("Cursor keeps cost, and most token counts, on its server. A session of which only the transcript is left has no times or tool output.")

/* Translators: what cannot be read of an agent. */
N_ ("Kiro records credits, not tokens or dollars.")

/* Translators: what cannot be read of an agent. */
N_ ("Sessions are listed under the agent that Conductor ran. Its own copy is listed only when that agent's file is gone.")

/* Translators: what cannot be read of an agent. */
N_ ("Sessions in Hermes’s optional PostgreSQL backend are not on disk, and cannot be read.")

/* Translators: what cannot be read of an agent. */
N_ ("Sessions of Devin in the cloud are on Cognition’s servers, and cannot be read. It is not known whether input counts include cached tokens.")

/* Translators: what cannot be read of an agent. */
N_ ("The model service encrypts full reasoning and often a subagent's task; only summaries of reasoning can be read.")

/* Translators: what cannot be read of an agent. */
N_ ("Tokens are stored only as a total for each session, so they are spread evenly over its replies.")

/* Translators: what cannot be read of an agent. */
N_ ("Windsurf encrypts its own history. Only the transcripts that it writes while a post_cascade_response_with_transcript hook is set are shown, and they have no times, model or tokens.")

/* Translators: keep the names. */
N_ ("Session-Bench by jazzyalex and its contributors, under the MIT licence")

/* Translators: how an agent stores a session. */
N_ ("SQLite ledger + FTS")

/* Translators: how an agent stores a session. */
N_ ("SQLite rows")

/* Translators: how an agent stores a session. */
N_ ("event-sourced JSONL")

/* Translators: how an agent stores a session. */
N_ ("flat JSONL + binary metadata DB")

/* Translators: how an agent stores a session. */
N_ ("flat parent-linked JSONL")

/* Translators: how an agent stores a session. */
N_ ("nested-envelope JSONL")

/* Translators: how an agent stores a session. */
N_ ("step-typed JSONL")

/* Translators: how an agent stores a session. */
N_ ("wire-op journal")

/* Translators: completes "Add this to %s". */
N_ ("the JSON definition of your Kiro agent")

/* Translators: advice on an agent's hooks. */
N_ ("Amp has no hook for the start of a thread, so this asks the model, which may not comply.")

/* Translators: advice on an agent's hooks. */
N_ ("Cline’s command line reads these from ~/.cline/hooks. The editor extension has not been tested.")

/* Translators: advice on an agent's hooks. */
N_ ("Codex asks you to review new hooks before it runs them.")
