// presenter.cpp puts the version and the switches in front, and display() behind.
#if FROM_BUFFER
uniform samplerBuffer frame;
#else
uniform sampler2D frame;
#endif
uniform ivec3 frame_layout;  // width, height, and pixels from row to row in a buffer
in vec2 uv;
out vec4 shown;

vec4 display(vec4 color);

// A pixel as stored. The position is clamped.
vec4 stored_at(ivec2 pixel) {
  pixel = clamp(pixel, ivec2(0), frame_layout.xy - 1);
#if FROM_BUFFER
  return texelFetch(frame, pixel.y * frame_layout.z + pixel.x);
#else
  return texelFetch(frame, pixel, 0);
#endif
}

vec4 filtered() {
#if FILTER_BY_HAND
  // Buffer textures have no sampler.
  vec2 at = uv * vec2(frame_layout.xy) - 0.5;
  ivec2 first = ivec2(floor(at));
  vec2 weight = fract(at);
  return mix(mix(stored_at(first), stored_at(first + ivec2(1, 0)), weight.x),
             mix(stored_at(first + ivec2(0, 1)), stored_at(first + 1), weight.x), weight.y);
#elif FROM_BUFFER
  return stored_at(ivec2(uv * vec2(frame_layout.xy)));
#else
  return texture(frame, uv);
#endif
}

void main() {
#if GREY
  shown = display(vec4(filtered().rrr, 1.0));
#else
  shown = display(filtered());
#endif
}
