<task id="orders" timezone="Asia/Shanghai">
  <filter id="order" in="orders.jsonl">
    <rows json="$"/>
    <key id="id" json="$.id" type="integer"/>
    <key id="placed" json="$.placed" type="datetime"/>
    <key id="_lines" json="$.lines" type="json"/>
    <key id="skus" expr="_lines.sku" all="true"/>
    <key id="total" expr="$sum(_lines.(count * price))" type="decimal"/>
  </filter>
  <database hashcode="order.id"/>
</task>
