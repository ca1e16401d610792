/* Rays against spheres, through a grid made for the batch, and against the bilinear surface. */
#include "terrain/rays.h"

#include "core/error.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    double origin[3], direction[3], length;
} ray;

typedef struct {
    double origin[2], cell_size;
    int32_t size[2];
} lattice;

/* The cells of a lattice that a ray crosses, in order. It is in `cell` from `enter` to `leave`. */
typedef struct {
    int32_t cell[2], step[2];
    double next[2], stride[2];
    double enter, leave, end;
} walk;

typedef struct {
    float x, y, z, radius;
} ball;

typedef struct {
    lattice cells;
    ball *balls;
    uint32_t *starts, *rows; /* a cell lists rows[starts[cell] .. starts[cell + 1]) */
} ball_grid;

static inline double lesser(double a, double b) {
    return a < b ? a : b;
}

static inline double greater(double a, double b) {
    return a > b ? a : b;
}

static inline int32_t cell_of(const lattice *cells, int axis, double position) {
    return (int32_t)lesser(greater((position - cells->origin[axis]) / cells->cell_size, 0),
                           cells->size[axis] - 1);
}

/* Starts at the part of the ray that lies over a rectangle; false if there is none. */
static bool walk_start(walk *path, const ray *line, const lattice *cells, const double low[2],
                       const double high[2]) {
    double enter = 0, end = line->length;
    for (int axis = 0; axis < 2; axis++) {
        double from = line->origin[axis], speed = line->direction[axis];
        if (speed == 0) {
            if (from < low[axis] || from > high[axis])
                return false;
            continue;
        }
        double a = (low[axis] - from) / speed, b = (high[axis] - from) / speed;
        enter = greater(enter, lesser(a, b));
        end = lesser(end, greater(a, b));
    }
    if (enter > end)
        return false;
    for (int axis = 0; axis < 2; axis++) {
        double from = line->origin[axis], speed = line->direction[axis];
        path->cell[axis] = cell_of(cells, axis, from + speed * enter);
        path->step[axis] = speed > 0 ? 1 : -1;
        double border = cells->origin[axis] + (path->cell[axis] + (speed > 0)) * cells->cell_size;
        path->next[axis] = speed == 0 ? INFINITY : (border - from) / speed;
        path->stride[axis] = speed == 0 ? 0 : cells->cell_size / fabs(speed);
    }
    path->enter = enter;
    path->end = end;
    path->leave = lesser(end, lesser(path->next[0], path->next[1]));
    return true;
}

static inline bool walk_on(walk *path, const lattice *cells) {
    if (path->leave >= path->end)
        return false;
    int axis = path->next[1] < path->next[0];
    path->cell[axis] += path->step[axis];
    path->next[axis] += path->stride[axis];
    path->enter = path->leave;
    path->leave = lesser(path->end, lesser(path->next[0], path->next[1]));
    return path->cell[axis] >= 0 && path->cell[axis] < cells->size[axis];
}

/* The least t >= 0 at which a t^2 + b t + c, which starts above 0, reaches 0. */
static double first_root(double a, double b, double c) {
    double discriminant = b * b - 4 * a * c;
    if (discriminant < 0)
        return INFINITY;
    double divisor = sqrt(discriminant) - b;
    return divisor > 0 ? 2 * c / divisor : INFINITY;
}

/* Along a ray, the clearance over a bilinear patch is a quadratic. */
static double hit_patch(const ray *line, const walk *path, const es_rasters *rasters) {
    int32_t east = path->cell[0], north = path->cell[1];
    double h00 = es_surface_cell(rasters, east - 1, north - 1),
           h10 = es_surface_cell(rasters, east, north - 1);
    double h01 = es_surface_cell(rasters, east - 1, north), h11 = es_surface_cell(rasters, east, north);
    double z = line->origin[2] + line->direction[2] * path->enter;
    double lowest = line->direction[2] < 0 ? line->origin[2] + line->direction[2] * path->leave : z;
    if (lowest > greater(greater(h00, h10), greater(h01, h11)))
        return INFINITY;
    double du = line->direction[0] / rasters->cell_size, dv = line->direction[1] / rasters->cell_size;
    double u = line->origin[0] / rasters->cell_size + du * path->enter + 0.5 - east;
    double v = line->origin[1] / rasters->cell_size + dv * path->enter + 0.5 - north;
    double along_u = h10 - h00, along_v = h01 - h00, twist = h00 - h10 - h01 + h11;
    double clearance = z - (h00 + along_u * u + along_v * v + twist * u * v);
    double rate = line->direction[2] - along_u * du - along_v * dv - twist * (u * dv + v * du);
    /* A ray that starts on the surface, to within rounding, may leave it. */
    if (path->enter == 0 && clearance > -1e-9 && rate > 0)
        clearance = greater(clearance, 1e-12);
    if (clearance <= 0)
        return path->enter;
    double distance = path->enter + first_root(-twist * du * dv, rate, clearance);
    return distance <= path->leave ? distance : INFINITY;
}

static double hit_surface(const ray *line, const es_rasters *rasters) {
    double cell = rasters->cell_size;
    lattice patches = {{-cell / 2, -cell / 2}, cell, {rasters->columns + 1, rasters->rows + 1}};
    walk path;
    if (!walk_start(&path, line, &patches, (double[]){0, 0},
                    (double[]){rasters->columns * cell, rasters->rows * cell}))
        return INFINITY;
    do {
        double distance = hit_patch(line, &path, rasters);
        if (distance < INFINITY)
            return distance;
    } while (walk_on(&path, &patches));
    return INFINITY;
}

/* Lower is better, and infinity is a miss. Sets the distance to report. */
static inline double rank_ball(const ray *line, const ball *target, bool cone, double *distance) {
    double x = target->x - line->origin[0], y = target->y - line->origin[1], z = target->z - line->origin[2];
    double along = x * line->direction[0] + y * line->direction[1] + z * line->direction[2];
    double squared = x * x + y * y + z * z, reach = (double)target->radius * target->radius;
    double half_chord = reach - (squared - along * along);
    if (half_chord < 0)
        return INFINITY;
    if (!cone) {
        *distance = squared <= reach ? 0 : along - sqrt(half_chord);
        return *distance >= 0 && *distance <= line->length ? *distance : INFINITY;
    }
    double range = line->length * line->length;
    if (squared > range || squared == 0)
        return INFINITY;
    *distance = sqrt(squared);
    double cosine = along / *distance, threshold = 0.9875 + (1 - 0.9875) * squared / range;
    return cosine >= threshold && 2 * squared * (1 - cosine) <= reach ? -cosine : INFINITY;
}

static int64_t hit_balls(const ray *line, const ball_grid *grid, const int64_t *ids, const int64_t *ignore,
                         bool cone, double *distance) {
    const lattice *cells = &grid->cells;
    double high[2] = {cells->origin[0] + cells->size[0] * cells->cell_size,
                      cells->origin[1] + cells->size[1] * cells->cell_size};
    int64_t best = ES_RAY_MISS;
    double best_rank = INFINITY;
    walk path;
    if (!grid->balls || !walk_start(&path, line, cells, cells->origin, high))
        return best;
    do {
        size_t cell = (size_t)path.cell[1] * cells->size[0] + path.cell[0];
        for (uint32_t entry = grid->starts[cell]; entry < grid->starts[cell + 1]; entry++) {
            uint32_t row = grid->rows[entry];
            double found = 0, rank = rank_ball(line, &grid->balls[row], cone, &found);
            if (rank == INFINITY || rank > best_rank || (ignore && ids[row] == *ignore))
                continue;
            if (rank < best_rank || ids[row] < ids[best]) {
                best = row;
                best_rank = rank;
                *distance = found;
            }
        }
    } while ((cone || best_rank >= path.leave) && walk_on(&path, cells));
    return best;
}

/* About one sphere a cell, and cells wide enough that none lies in more than four. */
static es_status fit_lattice(lattice *cells, const es_spheres *spheres) {
    double low[2] = {INFINITY, INFINITY}, high[2] = {-INFINITY, -INFINITY}, widest = 1e-3;
    for (int64_t row = 0; row < spheres->count; row++) {
        double x = spheres->x[row], y = spheres->y[row], radius = spheres->radius[row];
        if (!isfinite(x + y + radius) || radius < 0)
            return es_fail(ES_ERROR_VALUE, "id %lld has no valid position and radius",
                           (long long)spheres->id[row]);
        low[0] = lesser(low[0], x);
        low[1] = lesser(low[1], y);
        high[0] = greater(high[0], x);
        high[1] = greater(high[1], y);
        widest = greater(widest, radius);
    }
    double width = high[0] - low[0] + 2 * widest, height = high[1] - low[1] + 2 * widest;
    double count = (double)spheres->count;
    double size = greater(greater(sqrt(width * height / count), (width + height) / count), 2.01 * widest);
    *cells = (lattice){{low[0] - widest, low[1] - widest},
                       size,
                       {(int32_t)(width / size) + 1, (int32_t)(height / size) + 1}};
    return ES_OK;
}

/* One half of a counting sort: counts the row in each cell that it overlaps, or files it there. */
static inline void visit_cells(ball_grid *grid, uint32_t row, bool file) {
    const lattice *cells = &grid->cells;
    const ball *target = &grid->balls[row];
    double x = target->x, y = target->y, radius = target->radius;
    int32_t west = cell_of(cells, 0, x - radius), east = cell_of(cells, 0, x + radius);
    int32_t south = cell_of(cells, 1, y - radius), north = cell_of(cells, 1, y + radius);
    for (int32_t j = south; j <= north; j++)
        for (int32_t i = west; i <= east; i++) {
            uint32_t *start = &grid->starts[(size_t)j * cells->size[0] + i];
            if (file)
                grid->rows[--*start] = row;
            else
                ++*start;
        }
}

static es_status fill_grid(ball_grid *grid, const es_spheres *spheres, const es_rasters *rasters) {
    if (spheres->count > INT32_MAX / 4)
        return es_fail(ES_ERROR_LIMIT, "too many targets for one batch of rays");
    ES_TRY(fit_lattice(&grid->cells, spheres));
    size_t cells = (size_t)grid->cells.size[0] * grid->cells.size[1];
    uint32_t count = (uint32_t)spheres->count;
    grid->balls = malloc(count * sizeof(ball));
    grid->starts = calloc(cells + 1, sizeof(uint32_t));
    grid->rows = malloc((size_t)count * 4 * sizeof(uint32_t));
    if (!grid->balls || !grid->starts || !grid->rows)
        return es_fail(ES_ERROR_MEMORY, "no memory for the grid of %u ray targets", count);
    for (uint32_t row = 0; row < count; row++) {
        float x = spheres->x[row], y = spheres->y[row], radius = spheres->radius[row];
        bool rests = !spheres->z || isnan(spheres->z[row]);
        float z = rests ? (float)(es_surface_at(rasters, x, y) + radius) : spheres->z[row];
        grid->balls[row] = (ball){x, y, z, radius};
    }
    for (uint32_t row = 0; row < count; row++)
        visit_cells(grid, row, false);
    for (size_t cell = 0; cell < cells; cell++)
        grid->starts[cell + 1] += grid->starts[cell];
    for (uint32_t row = 0; row < count; row++)
        visit_cells(grid, row, true);
    return ES_OK;
}

static ray ray_at(const es_rays *rays, int64_t index) {
    const double *from = &rays->origins[3 * index], *along = &rays->directions[3 * index];
    return (ray){{from[0], from[1], from[2]}, {along[0], along[1], along[2]}, rays->max_distance[index]};
}

static es_status check_rays(const es_rays *rays) {
    for (int64_t index = 0; index < rays->count; index++) {
        ray line = ray_at(rays, index);
        const double *d = line.direction;
        if (!isfinite(line.origin[0] + line.origin[1] + line.origin[2]) || !(line.length > 0) ||
            !(fabs(d[0] * d[0] + d[1] * d[1] + d[2] * d[2] - 1) < 1e-9))
            return es_fail(ES_ERROR_VALUE, "ray %lld needs a finite origin, a direction and a reach above 0",
                           (long long)index);
    }
    return ES_OK;
}

es_status es_rays_cast(const es_rays *rays, const es_spheres *spheres, const es_rasters *rasters,
                       int64_t *rows, double *distances) {
    ES_TRY(check_rays(rays));
    ball_grid grid = {0};
    es_status status = spheres->count > 0 ? fill_grid(&grid, spheres, rasters) : ES_OK;
    for (int64_t index = 0; status == ES_OK && index < rays->count; index++) {
        ray line = ray_at(rays, index);
        const int64_t *ignore = rays->ignore ? &rays->ignore[index] : NULL;
        distances[index] = INFINITY;
        rows[index] = hit_balls(&line, &grid, spheres->id, ignore, rays->cone, &distances[index]);
        if (!rays->terrain || rays->cone)
            continue;
        line.length = lesser(line.length, distances[index]);
        double ground = hit_surface(&line, rasters);
        if (ground < distances[index]) {
            rows[index] = ES_RAY_TERRAIN;
            distances[index] = ground;
        }
    }
    free(grid.balls);
    free(grid.starts);
    free(grid.rows);
    return status;
}

void es_surface_heights(const es_rasters *rasters, int64_t count, const double *x, const double *y,
                        double *heights) {
    for (int64_t index = 0; index < count; index++)
        heights[index] = es_surface_at(rasters, x[index], y[index]);
}
