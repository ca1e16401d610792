/* Takes in the formulas of species and forage, and checks whatever a stage uses as an index. */
#include "core/program.h"
#include "sim/state.h"

static bool among(int64_t index, int64_t count) {
    return index >= 0 && index < count;
}

/* Whether it is there just if it must be, and with so many outputs. */
static bool gives(const es_program *program, bool needed, int32_t outputs) {
    return program ? needed && program->text.output_count == outputs : !needed;
}

static bool may_give_one(const es_program *program) {
    return program == NULL || program->text.output_count == 1;
}

static bool is_day(int32_t month_day) {
    return among(month_day / 100 - 1, 12) && among(month_day % 100 - 1, 31);
}

static bool lists_valid(const es_sim *sim, const es_habits *h) {
    bool valid = among(h->forage_count, ES_MAX_FORAGES + 1) && among(h->hunt_count, ES_MAX_PREY + 1) &&
                 among(h->cause_count, ES_MAX_MORTALITIES + 1) && among(h->season_count, ES_MAX_SEASONS + 1);
    for (int i = 0; valid && i < h->forage_count; i++)
        valid = among(h->forages[i], sim->config.forage_count);
    for (const es_hunt *hunt = h->hunts; valid && hunt < h->hunts + h->hunt_count; hunt++)
        valid = among(hunt->prey, sim->config.species_count) && hunt->radius > 0 &&
                hunt->radius <= ES_MAX_PARAMETER && gives(hunt->search, true, 1) &&
                gives(hunt->kill, true, 2);
    for (int i = 0; valid && i < h->cause_count; i++)
        valid = among(h->causes[i] - 1LL, ES_MAX_CAUSES - 1);
    for (int i = 0; valid && i < h->season_count; i++)
        valid = is_day(h->seasons[i].first) && is_day(h->seasons[i].last);
    return valid;
}

static bool programs_valid(const es_habits *h) {
    return may_give_one(h->age) && may_give_one(h->where) && may_give_one(h->immigration) &&
           may_give_one(h->selection) && may_give_one(h->litter) && may_give_one(h->leaving) &&
           may_give_one(h->joining) && may_give_one(h->settling) &&
           gives(h->body, h->has_mass || h->has_energy, 3) && gives(h->kernel, h->moves, 3) &&
           gives(h->grazing, h->forage_count, 2 * h->forage_count) &&
           gives(h->mortality, h->cause_count, h->cause_count + 1) &&
           gives(h->conception, h->litter, h->season_count ? 2 : 1);
}

static bool crossings_valid(const es_sim *sim, const es_habits *h) {
    int layers = es_min_int((int32_t)sim->formulas.layers.count, ES_CROSSABLE_LAYERS);
    return (h->selected_crossings | h->noted_crossings) >> layers == 0;
}

es_status es_sim_set_habits(es_sim *sim, int32_t species, const es_habits *habits) {
    if (sim->config.model != ES_WILDLIFE_MODEL || !among(species, sim->config.species_count) ||
        !lists_valid(sim, habits) || !programs_valid(habits) || !crossings_valid(sim, habits))
        return es_fail(ES_ERROR_VALUE, "the formulas of species %d are invalid", species);
    sim->wildlife.ways[species].habits = *habits;
    sim->wildlife.ways[species].weighed_from = 0;
    return ES_OK;
}

es_status es_sim_set_forage(es_sim *sim, int32_t kind, const es_forage_formulas *formulas) {
    if (!among(kind, sim->config.forage_count) || !gives(formulas->of_cells, true, 2) ||
        !gives(formulas->of_world, true, 2))
        return es_fail(ES_ERROR_VALUE, "the formulas of forage %d are invalid", kind);
    sim->wildlife.patchworks[kind].formulas = *formulas;
    sim->wildlife.patchworks[kind].computed_from = 0;
    return ES_OK;
}
