create table customers (
  id           integer primary key,
  name         text not null,
  refund_limit numeric(10, 2) not null,
  balance      numeric(10, 2) not null default 0
);
