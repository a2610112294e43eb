/* Interrupts work on a SQLite database at each of its changes to the disk. */
#pragma once

#include "support/dw-test.h"

G_BEGIN_DECLS

/* Runs @work again and again: in a child that is killed at its first change, at its second and so
 * on, and then with the disk full from each of those on. Every run starts from the same @file, a
 * path in the home. @check follows each, and learns whether the work said that it succeeded. */
void dw_test_try_every_step (const char *file, gboolean (*work) (GError **error),
                             void (*check) (gboolean done));

G_END_DECLS
