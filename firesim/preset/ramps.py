"""The named heat ramps other than "blackbody": colours from cool to hot."""

RAMPS = {
    "gas": ("#0a1470", "#1238e0", "#2c78ff", "#64b4ff", "#80c4ff"),
    "magic": ("#30085c", "#7418d8", "#c040ff", "#ff8cf0", "#ffe4ff"),
}
