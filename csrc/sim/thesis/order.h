/* Stage: now and then, rows are put in the order of their grid, so that neighbours in space are
 * neighbours in memory. */
#ifndef ES_THESIS_ORDER_H
#define ES_THESIS_ORDER_H

#include "sim/state.h"

es_status es_keep_order(es_sim *sim);
es_status es_sort_rows(es_sim *sim, bool from_scratch);

#endif
