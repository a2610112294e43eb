/* Protocol Buffers as JSON text, by a table of the fields that a reader knows. */
#pragma once

#include <gio/gio.h>

G_BEGIN_DECLS

#define DW_PROTO_MAX_DEPTH 64

typedef enum
{
  DW_PROTO_INT, /* A varint. If repeated, it may be packed. */
  DW_PROTO_BOOL,
  DW_PROTO_STRING,
  DW_PROTO_BYTES, /* Written in base64. */
  DW_PROTO_MESSAGE,
  DW_PROTO_VALUE,  /* A google.protobuf.Value, written as the JSON that it stands for. */
  DW_PROTO_MAP,    /* A map from strings to such values, written as an object. */
  DW_PROTO_UNREAD, /* Known, and of no use to a reader. Written as true. */
} DwProtoType;

typedef struct DwProtoField DwProtoField;

/* A table of these ends with one that has no name. */
struct DwProtoField
{
  guint32 number;
  const char *name;
  DwProtoType type;
  const DwProtoField *fields; /* Of a message. */
  gboolean is_repeated;
};

/* Ends a table: the other fields up to this number are known to exist, and are left out. */
#define DW_PROTO_OTHERS_UP_TO(number)                                                              \
  {                                                                                                \
    number, NULL, DW_PROTO_UNREAD                                                                  \
  }

/* A field that is not in its table, has another wire type, or is a message that is damaged or too
 * deep, is written under a key such as "12:bytes" with the number of times that it occurs. So a
 * fingerprint sees it, and what it holds stays unread. Fails if @data itself is no message. */
GString *dw_protobuf_to_json (const guint8 *data, gsize size, const DwProtoField *fields,
                              GError **error);

G_END_DECLS
