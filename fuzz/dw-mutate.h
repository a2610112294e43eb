#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* Makes one change. Most leave JSON valid, so that they get past the parser and reach a reader. */
void dw_mutate (GString *data, GRand *rand);

G_END_DECLS
