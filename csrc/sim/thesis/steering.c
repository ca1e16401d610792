#include "sim/thesis/steering.h"

typedef struct {
    const es_sim *sim;
    const es_steering *steering;
} job;

static void steer_part(void *context, int part, int parts) {
    const es_sim *sim = ((job *)context)->sim;
    const es_steering s = *((job *)context)->steering;
    const es_animals a = sim->animals;
    es_range share = es_share(s.count, part, parts);
    for (int32_t i = share.begin; i < share.end; i++) {
        int32_t row = s.rows[i];
        double length = sqrt(s.east[i] * s.east[i] + s.north[i] * s.north[i]);
        if (!(length > 1e-150))
            continue;
        a.steered_by[row] = (uint8_t)s.rule;
        a.steered_x[row] = (float)(s.east[i] * (1 / length));
        a.steered_y[row] = (float)(s.north[i] * (1 / length));
        /* A leg that just outlasts the rule's interval needs the least test of the ground. */
        if (a.aim[row] == ES_AIM_WANDER)
            es_follow_steering(sim, row, es_min(a.speed[row] * (s.seconds + sim->dt), a.vision[row]));
    }
}

void es_steer_animals(es_sim *sim, const es_steering *steering) {
    uint8_t *steered_by = sim->animals.steered_by, rule = (uint8_t)steering->rule;
    for (int32_t row = 0, count = sim->animals.table.count; row < count; row++)
        steered_by[row] = steered_by[row] == rule ? 0 : steered_by[row];
    es_parallel(sim->parts, steer_part, &(job){sim, steering});
}
