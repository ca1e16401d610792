/* An animal's genome through its life. Each of these passes over a species that has none. */
#ifndef ES_HEREDITY_H
#define ES_HEREDITY_H

#include "sim/state.h"

es_status es_draw_founder_genome(es_sim *sim, int32_t row);
es_status es_keep_sire_genome(es_sim *sim, int32_t female, int32_t male);
es_status es_inherit_genome(es_sim *sim, int32_t child, int32_t mother);
void es_drop_sire_genome(es_sim *sim, int32_t mother);
/* Before its row is removed. */
void es_drop_genome(es_sim *sim, int32_t row);

/* The rows of the newborns whom the load kills, which it then forgets. Ask after births, before rows move. */
es_rows es_take_inbred(es_sim *sim);
/* The cause of such a newborn's death. */
int es_inbreeding_cause(const es_sim *sim, int32_t row);

#endif
