// The pond and its mossy bank, with the moving net of light that ripples throw on the bed.
shader_type canvas_item;

uniform vec2 shore;

varying vec2 place;

vec2 scatter(vec2 cell) {
	return fract(sin(vec2(dot(cell, vec2(41.3, 89.7)), dot(cell, vec2(73.1, 17.9)))) * 9137.53);
}

// How far a point is from the border between the two nearest of some drifting points.
float border(vec2 point, float time) {
	float nearest = 9.0;
	float second = 9.0;
	for (int index = 0; index < 9; index++) {
		vec2 cell = floor(point) + vec2(float(index % 3 - 1), float(index / 3 - 1));
		float gap = distance(point, cell + 0.5 + 0.4 * sin(time + TAU * scatter(cell)));
		second = min(second, max(nearest, gap));
		nearest = min(nearest, gap);
	}
	return second - nearest;
}

void vertex() {
	place = VERTEX;
}

void fragment() {
	float outward = length(place / shore);
	vec2 swayed = place + 9.0 * sin(place.yx / 31.0 + TIME * 0.8) + 4.0 * sin(place.yx / 13.0 - TIME);
	float light = exp(-9.0 * border(swayed / 84.0, TIME * 0.5)) + 0.5 * exp(-7.0 * border(swayed / 47.0, TIME * 0.7));
	vec3 water = mix(vec3(0.02, 0.2, 0.29), vec3(0.1, 0.45, 0.45), pow(min(outward, 1.0), 2.5));
	water += light * vec3(0.05, 0.1, 0.09) * (0.4 + outward);
	water *= 1.0 - 0.45 * smoothstep(0.93, 1.03, length((place - vec2(8.0, 12.0)) / shore));
	vec3 moss = mix(vec3(0.13, 0.25, 0.13), vec3(0.2, 0.35, 0.16), border(place / 16.0, 0.0));
	COLOR = vec4(mix(water, moss * (1.9 - 0.8 * outward), smoothstep(1.02, 1.03, outward)), 1.0);
}
