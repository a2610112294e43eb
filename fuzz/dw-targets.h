/* What the fuzzer tries its inputs on. The tests replay what it found on the same targets. */
#pragma once

#include "dw-specimen.h"

G_BEGIN_DECLS

/* Unpacks fixtures below a scratch folder as they are asked for. */
typedef struct DwSpecimens DwSpecimens;

DwSpecimens *dw_specimens_new (DwContext *context, const char *fixtures, const char *scratch);
void dw_specimens_free (DwSpecimens *self);

/* NULL if there is no fixture with this name. */
const DwSpecimen *dw_specimens_get (DwSpecimens *self, const char *name);

typedef struct
{
  const char *name;

  /* Aborts on a fault. FALSE if the input is not of this target's form. */
  gboolean (*run) (DwSpecimens *specimens, const guint8 *data, gsize size);

  const char *seeds; /* A regular expression for the names of the pieces to start from, or NULL. */
  gboolean has_header; /* The first line is "AGENT/CASE PIECE", and the rest replaces that piece. */
} DwFuzzTarget;

/* Ends with one that has no name. */
extern const DwFuzzTarget dw_targets[];

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DwSpecimens, dw_specimens_free)

G_END_DECLS
