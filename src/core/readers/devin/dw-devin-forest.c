/* A session's nodes form a forest, in which each node names its parent. */
#include "readers/devin/dw-devin.h"

gint64
dw_devin_get_node_id (const DwJson *value)
{
  return dw_json_is (value, DW_JSON_INT) ? value->integer : DW_DEVIN_NO_NODE;
}

DwRecordIter *
dw_devin_open_node (DwPass *pass, const char *session, gint64 node, const char *columns,
                    DwOpenFlags flags)
{
  g_autofree char *sql = g_strdup_printf (
      "SELECT %s FROM message_nodes WHERE session_id = ?1 AND node_id = %" G_GINT64_FORMAT, columns,
      node);

  return dw_pass_open_query (pass, dw_unit_get_main (dw_pass_get_unit (pass)), "message_nodes", sql,
                             session, flags);
}

static gint64
find_highest (DwPass *pass, const char *session)
{
  g_autoptr (DwJson) row = dw_record_iter_take_first (
      dw_pass_open_query (pass, dw_unit_get_main (dw_pass_get_unit (pass)), "message_nodes",
                          "SELECT max (node_id) AS node_id FROM message_nodes "
                          "WHERE session_id = ?1",
                          session, DW_OPEN_QUIET));

  return dw_devin_get_node_id (dw_json_member (row, "node_id"));
}

static void
reverse (GArray *nodes)
{
  for (guint i = 0; i < nodes->len / 2; i++)
    {
      gint64 node = g_array_index (nodes, gint64, i);

      g_array_index (nodes, gint64, i) = g_array_index (nodes, gint64, nodes->len - 1 - i);
      g_array_index (nodes, gint64, nodes->len - 1 - i) = node;
    }
}

GArray *
dw_devin_walk (DwPass *pass, const char *session, gint64 tip)
{
  /* Damage in a node's metadata must not cut the chain there. */
  static const char columns[] = "parent_node_id, CASE WHEN json_valid (metadata) THEN "
                                "json_extract (metadata, '$.summarized_from') END AS earlier";
  g_autoptr (GHashTable) seen = g_hash_table_new_full (g_int64_hash, g_int64_equal, g_free, NULL);
  GArray *nodes = g_array_new (FALSE, FALSE, sizeof (gint64));
  gint64 node = tip != DW_DEVIN_NO_NODE ? tip : find_highest (pass, session);
  gint64 earlier = DW_DEVIN_NO_NODE; /* The tip of the chain that this one summarizes. */

  while (node != DW_DEVIN_NO_NODE)
    {
      g_autoptr (DwJson) row = NULL;

      if (g_hash_table_add (seen, g_memdup2 (&node, sizeof node)))
        row = dw_record_iter_take_first (
            dw_devin_open_node (pass, session, node, columns, DW_OPEN_QUIET));
      if (row != NULL)
        g_array_append_val (nodes, node);
      if (earlier == DW_DEVIN_NO_NODE)
        earlier = dw_devin_get_node_id (dw_json_member (row, "earlier"));

      node = dw_devin_get_node_id (dw_json_member (row, "parent_node_id"));
      if (node == DW_DEVIN_NO_NODE)
        {
          node = earlier;
          earlier = DW_DEVIN_NO_NODE;
        }
    }

  reverse (nodes);
  return nodes;
}
