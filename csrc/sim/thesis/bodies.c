#include "sim/thesis/bodies.h"

#include "sim/genes.h"

void es_start_life(es_sim *sim, int32_t row, int species, es_vec at) {
    const es_animals *a = &sim->animals;
    a->id[row] = sim->counters.animals_made++;
    es_random random = es_random_for(sim, a->id[row], ES_FOR_BODY);
    es_vec heading = es_random_direction(&random);
    a->species[row] = (uint8_t)species;
    a->sex[row] = (uint8_t)(es_random_bits(&random) >> 63);
    a->x[row] = at.x;
    a->y[row] = at.y;
    a->heading_x[row] = heading.x;
    a->heading_y[row] = heading.y;
    a->stamina[row] = sim->config.rules.start_stamina;
    a->state[row] = ES_IDLE;
    a->born[row] = es_now(sim);
    a->until[row] = es_later(sim, es_now(sim) + 1, sim->config.rules.idle_time);
    a->tag[row] = ES_TAG(species, 0);
    es_stand(a, row, ES_AIM_NONE);
    sim->counters.species[species].alive++;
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
