/* Which animals are near one that matters to them, or to which they matter. Most are not, and so need
 * neither a place in the grid nor a look at it. */
#ifndef ES_THESIS_ENCOUNTERS_H
#define ES_THESIS_ENCOUNTERS_H

#include "sim/state.h"

/* Fills `sim->thesis.encounters` from the present state. Nothing is carried over from an earlier step. */
es_status es_find_encounters(es_sim *sim);
void es_free_encounters(es_encounters *encounters);

#endif
