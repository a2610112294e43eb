/* Written by build-aux/list-data-text.py for xgettext; never compiled. */
/* clang-format off */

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
