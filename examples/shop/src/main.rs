//! Serves the shop at the address given as the only argument, or at 127.0.0.1:8090.

#[tokio::main(flavor = "current_thread")]
async fn main() -> std::io::Result<()> {
    let address = std::env::args().nth(1).unwrap_or_else(|| "127.0.0.1:8090".to_owned());
    let listener = tokio::net::TcpListener::bind(address).await?;
    println!("SHOP_URL=http://{}", listener.local_addr()?);
    axum::serve(listener, stepwell_shop::router()).await
}
