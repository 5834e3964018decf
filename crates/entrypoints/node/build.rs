//! Sets the linker flags that an N-API addon needs.

fn main() {
    napi_build::setup();
}
