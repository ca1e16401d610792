/* What keeps the thesis model safe from an edit and from a saved state. */
#ifndef ES_THESIS_CHECKS_H
#define ES_THESIS_CHECKS_H

#include "sim/state.h"

es_status es_check_animal_edit(const es_sim *sim, const es_edit *e);
es_status es_check_thesis_state(const es_sim *sim);

#endif
