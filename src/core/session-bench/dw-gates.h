/* The gates of Session-Bench v0.3, which grades the record that a coding agent leaves on disk. */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

typedef enum
{
  DW_GATE_S1,
  DW_GATE_S2,
  DW_GATE_S3,
  DW_GATE_C1,
  DW_GATE_C2,
  DW_GATE_C3,
  DW_GATE_C4,
  DW_GATE_C5,
  DW_GATE_C6,
  DW_GATE_C7,
  DW_GATE_T1,
  DW_GATE_T2,
  DW_GATE_T3,
  DW_GATE_O1,
  DW_GATE_O2,
  DW_GATE_O3,
  DW_GATE_O4,
  DW_GATE_P1,
  DW_GATE_P2,
  DW_GATE_P3,
  DW_N_GATES,
} DwGateId;

/* In all of these, the texts are not yet translated. */
typedef struct
{
  const char *id;
  const char *name;
  const char *rule;
} DwGate;

/* A run of gates. Its name is also its key in JSON. */
typedef struct
{
  const char *name;
  DwGateId first;
  DwGateId last;
} DwArea;

/* Something that a user may want of a format, and the gates that give it. */
typedef struct
{
  const char *name;
  guint n_gates;
  DwGateId gates[2];
} DwNeed;

#define DW_N_AREAS 5
#define DW_N_NEEDS 4

extern const DwGate dw_gates[DW_N_GATES];
extern const DwArea dw_areas[DW_N_AREAS];
extern const DwNeed dw_needs[DW_N_NEEDS];

/* DW_N_GATES if there is none. @id may be NULL. */
DwGateId dw_gate_find (const char *id);

G_END_DECLS
