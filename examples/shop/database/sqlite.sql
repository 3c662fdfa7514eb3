create table customers (
  id     integer primary key,
  name   text not null,
  mail   text not null,
  phone  text,
  street text not null,
  city   text not null
);

create table products (
  id          integer primary key,
  description text not null,
  price       numeric(10, 2) not null
);

create table stock (
  id      integer primary key,
  prod_id integer not null references products,
  store   text not null,
  count   integer not null check (count >= 0),
  unique (prod_id, store)
);

create table orders (
  order_id    integer not null,
  customer_id integer not null references customers,
  prod_id     integer not null references products,
  count       integer not null check (count > 0),
  primary key (order_id, prod_id)
);
