// One triangle that covers the viewport. presenter.cpp puts the version and the switches in front.
uniform vec4 part;  // uv at the viewport's bottom left corner, then at its top right
out vec2 uv;        // 0..1 from the frame's first row and column

void main() {
  vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0;
  uv = part.xy + (part.zw - part.xy) * corner;
  gl_Position = vec4(corner * 2.0 - 1.0, 0.0, 1.0);
}
