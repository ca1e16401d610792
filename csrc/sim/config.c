#include "sim/config.h"

#include "core/maths.h"
#include "sim/animals.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ES_OWNER es_config
static const es_parameter_info SCENARIO[] = {ES_SCENARIO_PARAMETERS(ES_DECLARE_PARAMETER){0}};
#undef ES_OWNER
#define ES_OWNER es_rules
static const es_parameter_info RULES[] = {ES_RULE_PARAMETERS(ES_DECLARE_PARAMETER){0}};
#undef ES_OWNER
#define ES_OWNER es_bush_rules
static const es_parameter_info BUSHES[] = {ES_BUSH_PARAMETERS(ES_DECLARE_PARAMETER){0}};
#undef ES_OWNER
#define ES_OWNER es_carrot_rules
static const es_parameter_info CARROTS[] = {ES_CARROT_PARAMETERS(ES_DECLARE_PARAMETER){0}};
#undef ES_OWNER
#define ES_OWNER es_grass_rules
static const es_parameter_info GRASS[] = {ES_GRASS_PARAMETERS(ES_DECLARE_PARAMETER){0}};
#undef ES_OWNER
#define ES_OWNER es_carcass_rules
static const es_parameter_info CARCASSES[] = {ES_CARCASS_PARAMETERS(ES_DECLARE_PARAMETER){0}};
#undef ES_OWNER
#define ES_OWNER es_species
static const es_parameter_info SPECIES[] = {ES_SPECIES_PARAMETERS(ES_DECLARE_PARAMETER){0}};
#undef ES_OWNER
#define ES_OWNER es_bee_rules
static const es_parameter_info BEES[] = {ES_BEE_PARAMETERS(ES_DECLARE_PARAMETER){0}};
#undef ES_OWNER
#define ES_OWNER es_plant
static const es_parameter_info PLANTS[] = {ES_PLANT_PARAMETERS(ES_DECLARE_PARAMETER){0}};
#undef ES_OWNER
#define ES_OWNER es_hive_kind
static const es_parameter_info HIVES[] = {ES_HIVE_PARAMETERS(ES_DECLARE_PARAMETER){0}};
#undef ES_OWNER
#define ES_OWNER es_hazard
static const es_parameter_info HAZARDS[] = {ES_HAZARD_PARAMETERS(ES_DECLARE_PARAMETER){0}};
#undef ES_OWNER
#define ES_OWNER es_config
static const es_parameter_info WILDLIFE[] = {ES_WILDLIFE_PARAMETERS(ES_DECLARE_PARAMETER){0}};
#undef ES_OWNER
#define ES_OWNER es_forage_kind
static const es_parameter_info FORAGE[] = {ES_FORAGE_PARAMETERS(ES_DECLARE_PARAMETER){0}};
#undef ES_OWNER
#define ES_OWNER es_wild_species
static const es_parameter_info WILD_SPECIES[] = {ES_WILD_SPECIES_PARAMETERS(ES_DECLARE_PARAMETER){0}};
#undef ES_OWNER
#define ES_OWNER es_movement
static const es_parameter_info MOVEMENT[] = {ES_MOVEMENT_PARAMETERS(ES_DECLARE_PARAMETER){0}};
#undef ES_OWNER
#define ES_OWNER es_breeding
static const es_parameter_info BREEDING[] = {ES_BREEDING_PARAMETERS(ES_DECLARE_PARAMETER){0}};
#undef ES_OWNER
#define ES_OWNER es_grouping
static const es_parameter_info GROUPS[] = {ES_GROUP_PARAMETERS(ES_DECLARE_PARAMETER){0}};
#undef ES_OWNER

#define ONE(member) .offset = offsetof(es_config, member)
#define SEVERAL(member, counter, limit)                                                                      \
    ONE(member), .entry_bytes = sizeof *((es_config *)0)->member,                                            \
                 .count_offset = offsetof(es_config, counter), .most = (limit)
#define OF_WILD_SPECIES(member)                                                                              \
    ONE(wild[0].member), .entry_bytes = sizeof(es_wild_species),                                             \
                         .count_offset = offsetof(es_config, species_count), .most = ES_MAX_SPECIES,         \
                         ES_WILDLIFE_ONLY

static const es_section_info SECTIONS[] = {
    {"", SCENARIO, .offset = 0, ES_THESIS_ONLY},
    {"rules", RULES, ONE(rules), ES_THESIS_ONLY},
    {"food.bushes", BUSHES, ONE(bushes), ES_THESIS_ONLY},
    {"food.carrots", CARROTS, ONE(carrots), ES_THESIS_ONLY},
    {"food.grass", GRASS, ONE(grass), ES_THESIS_ONLY},
    {"food.carcasses", CARCASSES, ONE(carcasses), ES_THESIS_ONLY},
    {"species", SPECIES, SEVERAL(species, species_count, ES_MAX_SPECIES), ES_THESIS_ONLY},
    {"bees", BEES, ONE(bees), ES_THESIS_ONLY},
    {"plants", PLANTS, SEVERAL(plants, plant_count, ES_MAX_PLANTS), ES_THESIS_ONLY},
    {"hives", HIVES, SEVERAL(hives, hive_count, ES_MAX_HIVE_KINDS), ES_THESIS_ONLY},
    {"bees.hazards", HAZARDS, SEVERAL(hazards, hazard_count, ES_MAX_HAZARDS), .can_grow = true,
     ES_THESIS_ONLY},
    {"wildlife", WILDLIFE, .offset = 0, ES_WILDLIFE_ONLY},
    {"forage", FORAGE, SEVERAL(forages, forage_count, ES_MAX_FORAGES), ES_WILDLIFE_ONLY},
    {"wildlife.species", WILD_SPECIES, OF_WILD_SPECIES(count)},
    {"movement", MOVEMENT, OF_WILD_SPECIES(movement)},
    {"breeding", BREEDING, OF_WILD_SPECIES(breeding)},
    {"groups", GROUPS, OF_WILD_SPECIES(groups)},
    {0},
};

const es_section_info *es_declared_section(int32_t index) {
    return (size_t)index < sizeof SECTIONS / sizeof *SECTIONS - 1 ? &SECTIONS[index] : NULL;
}

static size_t offset_of(const es_section_info *section, int32_t entry) {
    return section->offset + entry * section->entry_bytes;
}

static const void *entry_of(const es_config *config, const es_section_info *section, int32_t entry) {
    return (const char *)config + offset_of(section, entry);
}

static int32_t entries_in(const es_config *config, const es_section_info *section) {
    if (!es_suits(section->only, config->model))
        return 0;
    return section->most ? *(const int32_t *)((const char *)config + section->count_offset) : 1;
}

es_status es_config_create(es_model_kind model, es_config **config) {
    if (model != ES_THESIS_MODEL && model != ES_WILDLIFE_MODEL)
        return es_fail(ES_ERROR_VALUE, "there is no model %d", model);
    es_config *made = calloc(1, sizeof *made);
    if (made == NULL)
        return es_fail(ES_ERROR_MEMORY, "out of memory for a scenario's numbers");
    made->model = model;
    for (const es_section_info *section = SECTIONS; section->name; section++)
        for (int32_t entry = 0; es_suits(section->only, model) && entry < es_max_int(section->most, 1);
             entry++)
            es_parameters_reset(section->parameters, (char *)made + offset_of(section, entry));
    *config = made;
    return ES_OK;
}

void es_config_destroy(es_config *config) {
    free(config);
}

es_status es_config_set(es_config *config, int32_t section, int32_t entry, int32_t count,
                        const double *values) {
    const es_section_info *info = es_declared_section(section);
    if (info == NULL || !es_suits(info->only, config->model) || entry < 0 ||
        entry >= es_max_int(info->most, 1) || entry > entries_in(config, info))
        return es_fail(ES_ERROR_VALUE, "there is no entry %d of section %d", entry, section);
    ES_TRY(es_parameters_write(info->parameters, (char *)config + offset_of(info, entry), info->name, count,
                               values));
    if (entry == entries_in(config, info))
        *(int32_t *)((char *)config + info->count_offset) = entry + 1;
    return ES_OK;
}

es_status es_config_set_diet(es_config *config, int32_t species, const es_diet *diet) {
    if (species < 0 || species >= config->species_count)
        return es_fail(ES_ERROR_VALUE, "there is no species %d", species);
    config->species[species].diet = *diet;
    return ES_OK;
}

void es_config_allow_steering(es_config *config) {
    config->steered = true;
}

static int32_t built_in_genes(const es_config *config) {
    return config->model == ES_THESIS_MODEL ? ES_MODEL_GENES : 0;
}

es_status es_config_set_genes(es_config *config, int32_t count, const char *const *names,
                              const es_gene *genes) {
    if (count < built_in_genes(config) || count > ES_MAX_GENES || genes == NULL)
        return es_fail(ES_ERROR_VALUE, "there can be %d to %d genes", built_in_genes(config), ES_MAX_GENES);
    for (int g = 0; g < count; g++)
        if (snprintf(config->gene_names[g], ES_NAME_BYTES, "%s", names[g]) >= ES_NAME_BYTES)
            return es_fail(ES_ERROR_VALUE, "the name of gene %d is too long", g);
    config->gene_count = count;
    config->genes = genes;
    return ES_OK;
}

static bool within(double value, double low, double high) {
    return value >= low && value <= high;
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

static es_status check_genes(const es_config *c) {
    if (c->genes == NULL)
        return es_fail(ES_ERROR_VALUE, "the genes are not set");
    for (int s = 0; s < c->species_count; s++)
        for (int g = 0; g < c->gene_count; g++)
            if (!gene_valid(&c->genes[s * c->gene_count + g], g < built_in_genes(c)))
                return es_fail(ES_ERROR_VALUE, "the gene %s of species %d is out of range", c->gene_names[g],
                               s);
    return ES_OK;
}

es_status es_config_check(const es_config *config) {
    for (const es_section_info *section = SECTIONS; section->name; section++) {
        int32_t entries = entries_in(config, section);
        if (!within(entries, 0, es_max_int(section->most, 1)))
            return es_fail(ES_ERROR_VALUE, "%s: there can be %d at most", section->name, section->most);
        for (int32_t entry = 0; entry < entries; entry++)
            ES_TRY(es_parameters_check(section->parameters, entry_of(config, section, entry), section->name));
    }
    return check_genes(config);
}

es_status es_config_check_change(const es_config *before, const es_config *after) {
    if (before->model != after->model)
        return es_fail(ES_ERROR_VALUE, "model: only matters at the start");
    for (const es_section_info *section = SECTIONS; section->name; section++) {
        int32_t then = entries_in(before, section), now = entries_in(after, section);
        if (then != now && !section->can_grow)
            return es_fail(ES_ERROR_VALUE, "%s: none can be added or removed after the start", section->name);
        for (int32_t entry = 0; entry < es_min_int(then, now); entry++)
            ES_TRY(es_parameters_check_change(section->parameters, entry_of(before, section, entry),
                                              entry_of(after, section, entry), section->name));
    }
    bool same = before->gene_count == after->gene_count;
    for (int g = 0; same && g < after->gene_count; g++)
        same = strcmp(before->gene_names[g], after->gene_names[g]) == 0;
    return same ? ES_OK : es_fail(ES_ERROR_VALUE, "no gene can be added or removed after the start");
}

bool es_is_steered(const es_config *config) {
    return config->steered;
}

int32_t es_gene_count(const es_config *config) {
    return config->gene_count;
}

int32_t es_water_memory_width(const es_config *config) {
    int32_t points = 0;
    for (int s = 0; s < config->species_count; s++)
        points = es_max_int(points, config->species[s].water_memory);
    return 2 * points;
}

int32_t es_food_memory_width(const es_config *config) {
    int32_t points = 0;
    for (int s = 0; s < config->species_count; s++)
        points = es_max_int(points, config->species[s].food_memory);
    return 2 * points;
}

bool es_some_species_cools_down(const es_config *config) {
    bool some = false;
    for (int s = 0; s < config->species_count; s++)
        some |= config->species[s].mating_cooldown > 0;
    return some;
}

bool es_some_species_gives_up(const es_config *config) {
    bool some = false;
    for (int s = 0; s < config->species_count; s++)
        some |= isfinite(config->species[s].chase_time) != 0;
    for (int g = 0; g < config->gene_count; g++)
        some |= strcmp(config->gene_names[g], "chase_time") == 0;
    return some;
}
