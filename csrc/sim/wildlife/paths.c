#include "sim/wildlife/paths.h"

#include "core/values.h"

bool es_is_swimmable(const es_terrain *terrain, es_vec from, es_vec to) {
    for (es_line line = es_line_between(terrain, from, to); es_suits_ground(terrain, line.cell, true);
         es_line_advance(&line))
        if (!es_line_goes_on(&line))
            return true;
    return false;
}

static bool crosses(es_line line, const es_raster *raster) {
    while (es_line_goes_on(&line)) {
        es_line_advance(&line);
        if (fabs(es_value_at(raster->type, raster->values, line.cell)) > 0)
            return true;
    }
    return false;
}

uint64_t es_crossings(const es_sim *sim, es_vec from, es_vec to, uint64_t layers) {
    if (layers == 0 || !es_terrain_contains(sim->terrain, from) || !es_terrain_contains(sim->terrain, to))
        return 0;
    es_line line = es_line_between(sim->terrain, from, to);
    uint64_t found = 0;
    for (; layers; layers &= layers - 1)
        if (crosses(line, &sim->formulas.rasters[ES_TERRAIN_RASTERS + __builtin_ctzll(layers)]))
            found |= layers & -layers;
    return found;
}
