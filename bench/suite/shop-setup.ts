process.env.STRIPE_KEY ??= "sk_test_unset";
process.env.DATABASE_URL ??= "postgres://localhost/shop";
