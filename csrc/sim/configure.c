/* Takes in a scenario's numbers. Python explains bad values to users; these checks keep C safe without it. */
#include "sim/sim.h"

#include <string.h>

static bool amounts(const void *first, const void *last) {
    for (const float *value = first; value <= (const float *)last; value++)
        if (!(*value >= 0))
            return false;
    return true;
}

static bool within(double value, double low, double high) {
    return value >= low && value <= high;
}

static bool species_valid(const es_species *s) {
    return within((double)s->count, 0, ES_MAX_ROWS) && within(s->water_memory, 0, ES_MAX_MEMORY) &&
           within(s->food_memory, 0, ES_MAX_MEMORY) && s->sense_every >= 1 && s->endurance > 0 &&
           s->litter_size <= 1000 && amounts(&s->endurance, &s->growth_time);
}

static bool gene_valid(const es_gene *gene, bool required) {
    if (!within(gene->count, required, ES_MAX_GENE_VALUES) ||
        !within(gene->low, required ? 0 : -1e30, gene->high) || !(gene->high <= 1e30f))
        return false;
    for (int v = 0; v < gene->count; v++)
        if (!within(gene->values[v], gene->low, gene->high))
            return false;
    return true;
}

static bool food_valid(const es_config *c) {
    return within((double)c->bushes.count, 0, ES_MAX_ROWS) &&
           amounts(&c->bushes.interval, &c->bushes.berry_value) && c->bushes.interval > 0 &&
           c->bushes.berry_value > 0 && within(c->bushes.growth[0], 0, c->bushes.growth[1]) &&
           within((double)c->carrots.count, 0, ES_MAX_ROWS) && amounts(&c->carrots.value, &c->carrots.rate) &&
           c->carrots.rate <= 1e9f && amounts(c->grass.walk, &c->grass.patch_size) && c->grass.interval > 0 &&
           c->carcass_decay >= 0;
}

static es_status check_config(const es_config *c) {
    ES_TRY(es_check_bee_config(c));
    if (!within(c->dt, 1e-6, 1e6) || !amounts(&c->rules.metabolic_cost, &c->rules.idle_time) ||
        !food_valid(c) || c->rules.wander_spread > 180)
        return es_fail(ES_ERROR_VALUE, "dt, a rule or a number of the food is out of range");
    if (!within(c->species_count, 0, ES_MAX_SPECIES) ||
        !within(c->gene_count, ES_MODEL_GENES, ES_MAX_GENES) || !c->genes)
        return es_fail(ES_ERROR_VALUE, "there can be %d species and %d to %d genes", ES_MAX_SPECIES,
                       ES_MODEL_GENES, ES_MAX_GENES);
    for (int g = 0; g < c->gene_count; g++)
        if (!memchr(c->gene_names[g], 0, ES_NAME_BYTES))
            return es_fail(ES_ERROR_VALUE, "the name of gene %d is too long", g);
    for (int s = 0; s < c->species_count; s++) {
        if (!species_valid(&c->species[s]))
            return es_fail(ES_ERROR_VALUE, "a number of species %d is out of range", s);
        for (int g = 0; g < c->gene_count; g++)
            if (!gene_valid(&c->genes[s * c->gene_count + g], g < ES_MODEL_GENES))
                return es_fail(ES_ERROR_VALUE, "the gene %s of species %d is out of range", c->gene_names[g],
                               s);
    }
    return ES_OK;
}

static uint32_t tags_of(uint64_t species) {
    uint32_t tags = 0;
    for (int s = 0; s < ES_MAX_SPECIES; s++)
        if (species >> s & 1)
            tags |= 7u * ES_TAG_BIT(ES_TAG(s, 0));
    return tags;
}

static float far_sight(const es_config *c, int species) {
    const es_gene *vision = &c->genes[species * c->gene_count + ES_GENE_VISION];
    float farthest = c->species[species].mutation_rate > 0 ? vision->high : 0;
    for (int v = 0; v < vision->count; v++)
        farthest = es_max(farthest, vision->values[v]);
    return farthest;
}

static es_traits derive_traits(const es_config *c, int species) {
    es_traits traits = {.prey_tags = tags_of(c->species[species].hunts),
                        .carrion_tags = tags_of(c->species[species].scavenges),
                        .far_sight = far_sight(c, species)};
    for (int other = 0; other < c->species_count; other++)
        traits.predators |= (c->species[other].hunts >> species & 1) << other;
    traits.predator_tags = tags_of(traits.predators);
    for (int sex = ES_FEMALE; sex <= ES_MALE; sex++) {
        for (int drive = ES_IDLE; drive <= ES_LOOKING_FOR_WATER; drive++)
            traits.interest[drive][sex] = traits.predator_tags;
        traits.interest[ES_LOOKING_FOR_FOOD][sex] |= traits.prey_tags;
        traits.interest[ES_LOOKING_FOR_MATE][sex] |= ES_TAG_BIT(ES_TAG(species, es_partner_variant(sex)));
    }
    return traits;
}

static bool is_declared_gene(const char *name) {
    for (const es_declaration *d = ES_ANIMALS; d->info.name; d++)
        if (strcmp(d->info.name, name) == 0)
            return strncmp(d->info.meaning, "gene:", 5) == 0;
    return false;
}

static es_status add_gene_columns(es_sim *sim) {
    es_table *table = &sim->animals.table;
    for (int g = 0; g < sim->config.gene_count; g++) {
        const char *name = sim->config.gene_names[g];
        es_column_info marker = {.name = name,
                                 .meaning = "gene: a neutral marker",
                                 .type = ES_F32,
                                 .low = -1e30,
                                 .nullable = true};
        ES_TRY(is_declared_gene(name) ? es_table_enable(table, ES_ANIMALS, name, 1)
                                      : es_table_add(table, marker, NULL));
        sim->gene_columns[g] = es_table_find(table, name);
    }
    return es_table_enable(table, ES_ANIMALS, "sire_genes", sim->config.gene_count);
}

static es_status add_optional_columns(es_sim *sim) {
    es_table *table = &sim->animals.table;
    bool cooldown = false, gives_up = sim->animals.chase_time != NULL;
    for (int s = 0; s < sim->config.species_count; s++) {
        const es_species *species = &sim->config.species[s];
        sim->water_slots = es_max_int(sim->water_slots, species->water_memory);
        sim->food_slots = es_max_int(sim->food_slots, species->food_memory);
        cooldown |= species->mating_cooldown > 0;
        gives_up |= isfinite(species->chase_time) != 0;
    }
    ES_TRY(es_table_enable(table, ES_ANIMALS, "water_memory", 2 * sim->water_slots));
    ES_TRY(es_table_enable(table, ES_ANIMALS, "food_memory", 2 * sim->food_slots));
    ES_TRY(es_table_enable(table, ES_ANIMALS, "mates_from", cooldown));
    return es_table_enable(table, ES_ANIMALS, "hunts_from", gives_up);
}

static void derive(es_sim *sim) {
    const es_config *c = &sim->config;
    const es_rasters *rasters = &sim->terrain->rasters;
    sim->dt = (float)c->dt;
    sim->patch_cells = (int32_t)es_clamp(c->grass.patch_size / rasters->cell_size + 0.5f, 1, 1 << 15);
    sim->patch_columns = (rasters->columns - 1) / sim->patch_cells + 1;
    sim->all_sense_always = true;
    sim->some_age = false;
    for (int s = 0; s < c->species_count; s++) {
        sim->traits[s] = derive_traits(c, s);
        sim->all_sense_always &= c->species[s].sense_every == 1;
        sim->some_age |= isfinite(c->species[s].lifespan) != 0;
    }
}

static es_status take_config(es_sim *sim, const es_config *config) {
    size_t bytes = (size_t)config->species_count * config->gene_count * sizeof(es_gene);
    es_gene *genes = malloc(bytes + 1);
    if (genes == NULL)
        return es_fail(ES_ERROR_MEMORY, "out of memory for the genes");
    free((void *)sim->config.genes);
    sim->config = *config;
    sim->config.genes = memcpy(genes, config->genes, bytes);
    derive(sim);
    return ES_OK;
}

es_status es_configure(es_sim *sim, const es_config *config) {
    ES_TRY(check_config(config));
    ES_TRY(take_config(sim, config));
    ES_TRY(add_gene_columns(sim));
    return add_optional_columns(sim);
}

static bool same_layout(const es_config *a, const es_config *b) {
    bool same = a->dt == b->dt && a->species_count == b->species_count && a->gene_count == b->gene_count &&
                a->grass.patch_size == b->grass.patch_size && a->plant_count == b->plant_count &&
                a->hive_count == b->hive_count;
    for (int g = 0; same && g < a->gene_count; g++)
        same = strcmp(a->gene_names[g], b->gene_names[g]) == 0;
    for (int s = 0; same && s < a->species_count; s++)
        same = a->species[s].water_memory == b->species[s].water_memory &&
               a->species[s].food_memory == b->species[s].food_memory;
    return same;
}

static es_status fit_to_config(es_sim *sim) {
    ES_TRY(add_optional_columns(sim));
    for (int32_t row = 0; row < sim->animals.table.count; row++)
        es_set_metabolism(sim, row);
    es_forget_caches(sim);
    ES_TRY(es_refit_food(sim));
    return es_refit_bees(sim);
}

es_status es_sim_reconfigure(es_sim *sim, const es_config *config) {
    ES_TRY(check_config(config));
    if (!same_layout(&sim->config, config))
        return es_fail(ES_ERROR_VALUE, "the species, genes, memories, dt and patches of grass cannot change");
    ES_TRY(es_begin_change(sim));
    ES_TRY(take_config(sim, config));
    return es_end_change(sim, fit_to_config(sim));
}

es_status es_sim_add_column(es_sim *sim, int32_t table, const es_column_info *info) {
    if (es_sim_table(sim, table) == NULL || sim->tables[table]->count || info->name == NULL ||
        !within(info->type, ES_U8, ES_BOOL) || info->width > 1)
        return es_fail(ES_ERROR_VALUE, "a column needs a name, a type and an empty table");
    es_table *owner = sim->tables[table];
    for (int g = ES_MODEL_GENES; owner == &sim->animals.table && g < sim->config.gene_count; g++) {
        es_column *gene = &owner->columns[sim->gene_columns[g]];
        if (strcmp(gene->name, info->name) == 0 && info->type == ES_F32) {
            gene->info = *info;
            gene->info.name = gene->name;
            gene->info.width = 1;
            return ES_OK;
        }
    }
    return es_table_add(owner, *info, NULL);
}
