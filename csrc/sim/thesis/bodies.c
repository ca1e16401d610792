#include "sim/thesis/bodies.h"

#include "sim/genes.h"
#include "sim/lives.h"

void es_start_life(es_sim *sim, int32_t row, int species, es_vec at) {
    const es_animals *a = &sim->animals;
    es_enter_life(sim, row, species, at);
    a->stamina[row] = sim->config.rules.start_stamina;
    a->state[row] = ES_IDLE;
    a->until[row] = es_later(sim, es_now(sim) + 1, sim->config.rules.idle_time);
    a->tag[row] = ES_TAG(species, 0);
    es_stand(a, row, ES_AIM_NONE);
}

static float share_of_range(const es_gene *gene, float value) {
    return gene->high > gene->low ? es_clamp((value - gene->low) / (gene->high - gene->low), 0, 1) : 0;
}

void es_set_metabolism(es_sim *sim, int32_t row) {
    const es_animals *a = &sim->animals;
    float vision = share_of_range(es_gene_of(sim, row, ES_GENE_vision), a->vision[row]);
    float speed = share_of_range(es_gene_of(sim, row, ES_GENE_speed), a->speed[row]);
    a->metabolism[row] = a->hunger_rate[row] * (1 + sim->config.rules.metabolic_cost * (vision + speed));
}
