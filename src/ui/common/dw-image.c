#include "common/dw-image.h"

#include "driftwood.h"

#include <glib/gi18n.h>

/* A few kilobytes of PNG can claim gigabytes of pixels. */
#define MAX_MEGAPIXELS 70

typedef struct
{
  int max_width;
  int max_height;
  int width; /* As the image states them; 0 until it has. */
  int height;
} Sizes;

static gboolean
is_too_large (const Sizes *sizes)
{
  return (double) sizes->width * sizes->height > MAX_MEGAPIXELS * 1e6;
}

static void
size_prepared_cb (GdkPixbufLoader *loader, int width, int height, Sizes *sizes)
{
  double scale = MIN ((double) sizes->max_width / width, (double) sizes->max_height / height);

  sizes->width = width;
  sizes->height = height;
  if (is_too_large (sizes))
    gdk_pixbuf_loader_set_size (loader, 0, 0);
  else if (scale < 1)
    gdk_pixbuf_loader_set_size (loader, MAX ((int) (width * scale), 1),
                                MAX ((int) (height * scale), 1));
}

GdkTexture *
dw_image_decode (GBytes *bytes, int max_width, int max_height, GError **error)
{
  Sizes *sizes = &(Sizes){ max_width, max_height, 0, 0 };
  const char *type = dw_image_sniff_type (bytes);
  g_autoptr (GdkPixbufLoader) loader = NULL;

  if (type == NULL)
    {
      g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
                           _ ("It is not a PNG, JPEG, GIF or WebP image."));
      return NULL;
    }

  loader = gdk_pixbuf_loader_new_with_mime_type (type, error);
  if (loader == NULL)
    return NULL;
  g_signal_connect (loader, "size-prepared", G_CALLBACK (size_prepared_cb), sizes);

  /* The decoders word their errors for programmers. */
  if (gdk_pixbuf_loader_write_bytes (loader, bytes, NULL) &&
      gdk_pixbuf_loader_close (loader, NULL) && gdk_pixbuf_loader_get_pixbuf (loader) != NULL &&
      !is_too_large (sizes))
    return gdk_texture_new_for_pixbuf (gdk_pixbuf_loader_get_pixbuf (loader));

  if (is_too_large (sizes))
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
                 _ ("It is too large: %'d × %'d pixels, and the limit is %d megapixels. An export "
                    "as HTML includes it."),
                 sizes->width, sizes->height, MAX_MEGAPIXELS);
  else
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
                         _ ("It is damaged or too large."));
  return NULL;
}
