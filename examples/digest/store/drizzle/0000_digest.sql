CREATE TYPE "public"."digest_delivery_state" AS ENUM('unconfirmed', 'sent');--> statement-breakpoint
CREATE TYPE "public"."digest_status" AS ENUM('placeholder', 'ready');--> statement-breakpoint
CREATE TABLE "digest_articles" (
	"event_id" text NOT NULL,
	"rank" integer NOT NULL,
	"url" text NOT NULL,
	"title" text NOT NULL,
	"publisher" text NOT NULL,
	"summary" text,
	CONSTRAINT "digest_articles_event_id_rank_pk" PRIMARY KEY("event_id","rank")
);
--> statement-breakpoint
CREATE TABLE "digest_deliveries" (
	"event_id" text NOT NULL,
	"address" text NOT NULL,
	"token" text NOT NULL,
	"state" "digest_delivery_state" NOT NULL,
	CONSTRAINT "digest_deliveries_event_id_address_pk" PRIMARY KEY("event_id","address")
);
--> statement-breakpoint
CREATE TABLE "digests" (
	"event_id" text PRIMARY KEY NOT NULL,
	"status" "digest_status" NOT NULL,
	"headline" text NOT NULL,
	"overview" text,
	"created_at" timestamp with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "digest_subscriptions" (
	"event_id" text NOT NULL,
	"address" text NOT NULL,
	CONSTRAINT "digest_subscriptions_event_id_address_pk" PRIMARY KEY("event_id","address")
);
--> statement-breakpoint
ALTER TABLE "digest_articles" ADD CONSTRAINT "digest_articles_event_id_digests_event_id_fk" FOREIGN KEY ("event_id") REFERENCES "public"."digests"("event_id") ON DELETE cascade ON UPDATE no action;