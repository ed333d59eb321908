# A peer for tests, which shares nothing with weir: the four algorithms in their plainest forms.
# It is given algorithm, vertices, undirected, and either passes and spread or source.
function add(from, to) { sources[++arcs] = from; targets[arcs] = to; weights[arcs] = $3; degree[from]++ }
{ add($1, $2); if (undirected && $1 != $2) add($2, $1) }

function relax(from, to, step) {
    if (!(from in value) || (to in value && value[to] <= value[from] + step)) return
    value[to] = value[from] + step
    changed = 1
}

END {
    print "edges", NR
    if (algorithm == "pagerank") {
        for (v = 0; v < vertices; v++) value[v] = 1 / vertices
        while (passes-- > 0) {
            stranded = 0
            for (v = 0; v < vertices; v++) { got[v] = 0; if (!degree[v]) stranded += value[v] }
            for (a = 1; a <= arcs; a++) got[targets[a]] += value[sources[a]] / degree[sources[a]]
            for (v = 0; v < vertices; v++)
                value[v] = (0.15 + 0.85 * spread * stranded) / vertices + 0.85 * got[v]
        }
        for (v = 0; v < vertices; v++) if (value[v] > highest) highest = value[v]
        printf "highest %.17g\n", highest
        for (place = 0; place < 10; place++) {
            best = 0
            for (v = 0; v < vertices; v++) if (value[v] > value[best]) best = v
            printf "rank %d %.17g\n", best, value[best]
            value[best] = -1
        }
        exit
    }
    if (algorithm == "wcc") for (v = 0; v < vertices; v++) value[v] = v
    else value[source] = 0
    do {
        changed = 0
        for (a = 1; a <= arcs; a++) {
            relax(sources[a], targets[a], algorithm == "sssp" ? weights[a] : algorithm == "bfs")
            if (algorithm == "wcc") relax(targets[a], sources[a], 0)
        }
    } while (changed)
    for (v in value) {
        reached++
        total += value[v]
        if (value[v] > farthest) farthest = value[v]
        if (!size[value[v]]++) components++
        if (size[value[v]] > largest) largest = size[value[v]]
    }
    printf "reached %d\ntotal %.17g\ncomponents %d\nlargest %d\n", reached, total, components, largest
    printf "farthest %.17g\n", farthest
}
