#include "session-bench/dw-gates.h"

#include <glib/gi18n.h>

const DwGate dw_gates[DW_N_GATES] = {
  { "S1", N_ ("Lean session"), N_ ("One short exchange takes little space.") },
  { "S2", N_ ("Content-key share"), N_ ("Enough of the stored bytes are content.") },
  { "S3", N_ ("No fixed-cost dumps"), N_ ("No bookkeeping record is large.") },
  { "C1", N_ ("Per-event timestamps"), N_ ("Each event has a time of its own.") },
  { "C2", N_ ("Model attributable"), N_ ("Each reply can be tied to a model.") },
  { "C3", N_ ("Token usage recorded"), N_ ("The store has token counts.") },
  { "C4", N_ ("Dollar cost recorded"), N_ ("The store has an amount in dollars.") },
  { "C5", N_ ("Tool calls and outputs"), N_ ("Calls are kept with their results.") },
  { "C6", N_ ("Readable rationale"), N_ ("Reasoning, or a summary of it, is kept as plain text.") },
  { "C7", N_ ("Thread structure"), N_ ("Branches, forks or subagent runs can be rebuilt.") },
  { "T1", N_ ("No schema break"), N_ ("Nothing broke readers while the format was watched.") },
  { "T2", N_ ("Declares a format version"),
    N_ ("A session names its format’s version, not just the program’s.") },
  { "T3", N_ ("Honest version signal"), N_ ("That version is true of the code that wrote it.") },
  { "O1", N_ ("Standard-tools readable"), N_ ("A text editor or sqlite3 shows the record.") },
  { "O2", N_ ("Live-tailable"), N_ ("Following one file shows the whole conversation.") },
  { "O3", N_ ("Documented schema"), N_ ("The vendor documents the stored records.") },
  { "O4", N_ ("Stable location"), N_ ("The store stayed in place while it was watched.") },
  { "P1", N_ ("Naive-reader safe"), N_ ("Reading it the obvious way gives each message once.") },
  { "P2", N_ ("Crash tolerant"), N_ ("A write that is cut off loses one record at most.") },
  { "P3", N_ ("Self-contained"), N_ ("Title, folder and model need no second file.") },
};

const DwArea dw_areas[DW_N_AREAS] = {
  { N_ ("Signal"), DW_GATE_S1, DW_GATE_S3 },    { N_ ("Completeness"), DW_GATE_C1, DW_GATE_C7 },
  { N_ ("Stability"), DW_GATE_T1, DW_GATE_T3 }, { N_ ("Openness"), DW_GATE_O1, DW_GATE_O4 },
  { N_ ("Tooling"), DW_GATE_P1, DW_GATE_P3 },
};

const DwNeed dw_needs[DW_N_NEEDS] = {
  { N_ ("See what it cost"), 1, { DW_GATE_C4 } },
  { N_ ("Use grep and tail"), 2, { DW_GATE_O1, DW_GATE_O2 } },
  { N_ ("Read the reasoning"), 1, { DW_GATE_C6 } },
  { N_ ("Build on a stable format"), 2, { DW_GATE_T1, DW_GATE_O4 } },
};

DwGateId
dw_gate_find (const char *id)
{
  DwGateId gate = 0;

  while (gate < DW_N_GATES && g_strcmp0 (dw_gates[gate].id, id) != 0)
    gate++;
  return gate;
}
