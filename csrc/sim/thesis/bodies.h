/* What every animal has from its first step. */
#ifndef ES_THESIS_BODIES_H
#define ES_THESIS_BODIES_H

#include "core/grid.h"
#include "sim/state.h"

/* Partners show their sex as the tag's variant; all others show 0. */
ES_INLINE uint8_t es_animal_tag(uint8_t species, uint8_t sex, uint8_t state, uint8_t pregnant) {
    return ES_TAG(species, ((state == ES_LOOKING_FOR_MATE) & !pregnant) ? 1 + sex : 0);
}

ES_INLINE int es_partner_variant(int sex) {
    return 2 - sex;
}

static inline void es_stand(const es_animals *animals, int32_t row, es_aim aim) {
    animals->aim[row] = aim;
    animals->goal_x[row] = animals->x[row];
    animals->goal_y[row] = animals->y[row];
}

/* Gives an appended row its id, body and place. Its genes, metabolism and needs are the caller's to set. */
void es_start_life(es_sim *sim, int32_t row, int species, es_vec at);
void es_set_metabolism(es_sim *sim, int32_t row);

#endif
