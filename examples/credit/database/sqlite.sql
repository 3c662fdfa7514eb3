create table customers (
  id           integer primary key,
  name         text not null,
  city         text not null,
  rating       text check (rating in ('A', 'B', 'C')),
  credit_limit numeric(12, 2) not null default 0
);

create table exchange_rates (
  currency text not null primary key,
  euros    numeric(12, 6) not null
);
