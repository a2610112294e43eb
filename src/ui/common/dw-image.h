/* Decodes the images in transcripts. Any thread may call it. */
#pragma once

#include <gtk/gtk.h>

G_BEGIN_DECLS

/* A larger image is scaled down to fit. */
GdkTexture *dw_image_decode (GBytes *bytes, int max_width, int max_height, GError **error);

G_END_DECLS
